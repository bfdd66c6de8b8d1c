"""What a launch did: how often each op ran, and which memory it moved."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch

from ascendbench.executor import abi
from ascendbench.executor.addresses import storage_key
from ascendbench.executor.vacancy import untouched, vacancy
from ascendbench.ttir.ir import Op

_DOTS = ("tt.dot", "tt.dot_scaled")
_PHILOX = ("tt.mulhiui", "arith.muli", "arith.xori", "arith.addi", "arith.subi")
_CONVERSIONS = (
    "arith.constant",
    "arith.bitcast",
    "arith.extf",
    "arith.truncf",
    "arith.sitofp",
    "arith.uitofp",
)
_OTHER_ARITHMETIC = (
    "tt.extern_elementwise",
    "tt.clampf",
    "tt.precise_sqrt",
    "tt.precise_divf",
    "tt.mod",
    "tt.atomic_rmw",
)


@dataclass(frozen=True)
class Access:
    """Totals for one load, store or atomic. A run is a stretch of neighbours along the tile's last axis."""

    lanes: int = 0
    runs: int = 0
    # Runs that start off a 32-byte boundary, counted from the start of their tensor.
    misaligned_runs: int = 0

    def __add__(self, other: Access) -> Access:
        return Access(
            self.lanes + other.lanes, self.runs + other.runs, self.misaligned_runs + other.misaligned_runs
        )


@dataclass
class Counts:
    executions: Counter[Op]
    accesses: dict[Op, Access]
    # In the Ascend dialect: the loads with a stride that read what their own program had stored.
    reloads: frozenset[Op] = frozenset()

    def lanes(self, access: Op) -> int:
        """How many of its lanes were switched on, over all its executions."""
        return self.accesses.get(access, Access()).lanes

    @property
    def cube_flops(self) -> int:
        dots = ((op, count) for op, count in self.executions.items() if op.name in _DOTS)
        return sum(2 * op.result.type.size * _depth(op) * count for op, count in dots)

    @property
    def vector_flops(self) -> int:
        """One for each float operation on each lane, masked off or not; casts are free."""
        return sum(
            _float_operations(op) * count for op, count in self.executions.items() if not _is_combiner(op)
        )

    @property
    def philox_operations(self) -> int:
        """The integer arithmetic of a kernel that draws random numbers. In any other, that only addresses."""
        if not any(op.name == "tt.mulhiui" for op in self.executions):
            return 0
        return sum(op.result.type.size * count for op, count in self.executions.items() if op.name in _PHILOX)


def _depth(dot: Op) -> int:
    """K. The left operand has M x K elements, or half as many bytes of four-bit floats."""
    elements = dot.operands[0].type.size * (2 if dot.attributes.get("lhs") == "e2m1" else 1)
    return elements * dot.result.type.shape[-1] // dot.result.type.size


def _is_combiner(op: Op) -> bool:
    """A reduction is counted whole, since a prebuilt one never runs its region."""
    return op.block.ops[-1].name == "tt.reduce.return"


def _float_operations(op: Op) -> int:
    if not op.operands or not any(value.type.is_float for value in op.operands):
        return 0
    if op.name == "tt.reduce":
        return op.operands[0].type.size - op.results[0].type.size
    is_arithmetic = op.name.startswith(("arith.", "math.")) and op.name not in _CONVERSIONS
    if is_arithmetic or op.name in _OTHER_ARITHMETIC:
        return op.result.type.size * (2 if op.name == "math.fma" else 1)
    return 0


class Footprint:
    """The distinct bytes read and written, over any number of launches."""

    def __init__(self) -> None:
        # Holding a tensor keeps its storage's key from being used again.
        self._marks: dict[int, tuple[torch.Tensor, np.ndarray]] = {}

    def marks(self, tensor: torch.Tensor) -> np.ndarray:
        key = storage_key(tensor)
        if key not in self._marks and vacancy(tensor):
            self._marks[key] = tensor, untouched(tensor.untyped_storage().nbytes()).numpy()
        _, marks = self._marks.get(key, (tensor, np.zeros(0, np.uint8)))
        # A storage may grow between launches.
        if (missing := tensor.untyped_storage().nbytes() - len(marks)) > 0:
            marks = np.pad(marks, (0, missing))
        self._marks[key] = tensor, marks
        return marks

    def _count(self, flag: int) -> int:
        used = (marks[vacancy(tensor) :] for tensor, marks in self._marks.values())
        return sum(int(np.count_nonzero(marks & flag)) for marks in used)

    @property
    def bytes_read(self) -> int:
        """Bytes that a kernel wrote before it read them are left out."""
        return self._count(abi.READ)

    @property
    def bytes_written(self) -> int:
        return self._count(abi.WRITTEN)

"""What a launch asks of each pipe, from the executor's counts. No constant of the cost model enters here."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ascendbench.ascend.compiler import Fit
from ascendbench.ascend.launch_rules import ALIGNMENT
from ascendbench.executor.addresses import Pointer, span_bytes, storage_key
from ascendbench.executor.counts import Access, Counts
from ascendbench.executor.launch import Argument, Grid
from ascendbench.executor.program import compile_ttir
from ascendbench.schemas.kernel import Kernel
from ascendbench.ttir.effects import WRITES, ingredients
from ascendbench.ttir.ir import Location, Module, Op, Value, walk
from ascendbench.ttir.types import Type
from ascendbench.tuning.cost.strides import StrideFinder

Speed = Literal["plain", "sqrt", "div", "exp", "function"]
_SPEEDS: dict[str, Speed] = {
    **dict.fromkeys(("math.sqrt", "math.rsqrt", "tt.precise_sqrt"), "sqrt"),
    **dict.fromkeys(("arith.divf", "tt.precise_divf", "arith.divsi", "arith.remsi"), "div"),
    **dict.fromkeys(("math.exp", "math.exp2", "math.log", "math.log2"), "exp"),
    **dict.fromkeys(("math.sin", "math.cos", "math.erf", "math.tanh", "tt.extern_elementwise"), "function"),
    **dict.fromkeys(("tt.sort", "tt.scan", "tt.gather", "tt.histogram"), "function"),
}
# They name a tile anew, or fold into the instruction that uses it.
_FREE = (
    *("arith.constant", "tt.splat", "tt.expand_dims", "tt.reshape", "tt.bitcast", "arith.bitcast"),
    *("tensor.extract_slice", "tt.annotation", "tt.call"),
)
# Which operand is stored, where that is not the second.
_STORED = {"tt.atomic_cas": 2, "tt.index_put": 2, "tt.descriptor_store": -1}


class VectorOp(NamedTuple):
    speed: Speed
    bytes: int


class Dot(NamedTuple):
    m: int
    n: int
    k: int
    element_bytes: int


@dataclass
class Transfers:
    """In one direction between a core and global memory."""

    count: float = 0
    bytes: float = 0
    runs: float = 0
    misaligned_runs: float = 0


@dataclass
class ProgramWork:
    scalar_ops: float = 0
    # Elements that the scalar unit moves on its own.
    elements: float = 0
    loads: Transfers = field(default_factory=Transfers)
    stores: Transfers = field(default_factory=Transfers)
    vector: dict[VectorOp, float] = field(default_factory=lambda: defaultdict(float))
    dots: dict[Dot, float] = field(default_factory=lambda: defaultdict(float))
    # How often each dot's result leaves L0C.
    drains: dict[Dot, float] = field(default_factory=lambda: defaultdict(float))
    # The most times that one transfer runs, which is the depth of the pipeline that multi-buffering makes.
    trips: float = 1


@dataclass
class LaunchWork:
    programs: int
    uses_cube: bool
    multibuffered: bool
    # Of the tensors that it is given.
    footprint_bytes: int
    # Programs from across the grid, in order. Of several, the last is the grid's last.
    samples: list[ProgramWork]


def launch_work(
    kernel: Kernel, fit: Fit, grid: Grid, arguments: Sequence[Argument], samples: Sequence[tuple[Counts, int]]
) -> LaunchWork:
    """Each sample is the counts of a run, and the number of programs in that run."""
    module = compile_ttir(kernel.ttir).module
    reader = _Reader(module, arguments, fit.scalar_accesses)
    tensors = sorted((item.tensor for item in arguments if isinstance(item, Pointer)), key=span_bytes)
    spans = {storage_key(tensor): span_bytes(tensor) for tensor in tensors}
    return LaunchWork(
        programs=math.prod(grid),
        uses_cube=any(op.name == "tt.dot" for op in module.walk()),
        multibuffered=bool(kernel.options.get("multibuffer", True)) and not fit.multibuffer_given_up,
        footprint_bytes=sum(spans.values()),
        samples=[reader.program(counts, programs) for counts, programs in samples],
    )


class _Reader:
    def __init__(
        self, module: Module, arguments: Sequence[Argument], scalarised: Collection[Location]
    ) -> None:
        self._strides, self._scalarised = StrideFinder(module, arguments), scalarised
        ops = list(module.walk())
        # The compiler folds regular offsets and masks into the transfer, and computes only the rest.
        stored = [_moved(op) for op in ops if op.name in WRITES]
        irregular = [
            op.operands[0] for op in ops if op.name in ("tt.load", *WRITES) and op.location in scalarised
        ]
        self._computed = ingredients(module, stored + irregular)
        self._combiners = {
            inner for op in ops if op.name in ("tt.reduce", "tt.scan") for inner in walk(op.regions[0])
        }
        self._loops = {op.regions[0][0]: op for op in ops if op.name == "scf.for"}

    def program(self, counts: Counts, programs: int) -> ProgramWork:
        """The mean of the programs that were counted."""
        work = ProgramWork()
        for op, executions in counts.executions.items():
            times = executions / programs
            if not times or op in self._combiners or op.name in _FREE:
                continue
            if op in counts.accesses:
                self._access(work, op, counts.accesses[op], times, programs)
            elif op.name == "tt.dot":
                *batch, m, n = op.result.type.shape
                left = op.operands[0].type
                dot = Dot(m, n, left.shape[-1], left.element_bytes)
                work.dots[dot] += times * math.prod(batch)
                work.drains[dot] += counts.executions[self._drained_by(op)] / programs * math.prod(batch)
            elif op.name.startswith("scf.") or not any(
                value.type.shape for value in (*op.operands, *op.results)
            ):
                work.scalar_ops += times
            elif op.name != "tt.load" and self._computed.intersection(op.results) and not _feeds_cube(op):
                _compute(work, op, times)
        return work

    def _access(self, work: ProgramWork, op: Op, access: Access, times: float, programs: int) -> None:
        tile = _moved(op).type
        lanes = access.lanes / programs
        if not tile.shape or op.location in self._scalarised:
            work.elements += lanes
            return
        runs = access.runs / programs
        misaligned_share = access.misaligned_runs / access.runs
        if run_lanes := self._strides.run_lanes(op.operands[0], tile.shape):
            fewer = max(lanes / run_lanes, min(times, runs))
            if access.runs == access.lanes or run_lanes > tile.shape[-1]:
                # The executor's runs were not the device's, so neither were their starts.
                misaligned_share = float(run_lanes * tile.element_bytes % ALIGNMENT != 0)
                runs = min(runs, fewer)
        transfers = work.stores if op.name in WRITES else work.loads
        transfers.count += times
        transfers.bytes += lanes * tile.element_bytes
        transfers.runs += runs
        transfers.misaligned_runs += runs * misaligned_share
        work.trips = max(work.trips, times)

    def _drained_by(self, dot: Op) -> Op:
        """A sum that only its loop sees stays in L0C until that loop ends."""
        loop = self._loops.get(dot.block)
        is_carried = dot.operands[2] in dot.block.arguments and dot.result.users == dot.block.ops[-1:]
        return loop if loop and is_carried else dot


def _moved(access: Op) -> Value:
    return access.operands[_STORED.get(access.name, 1)] if access.name in WRITES else access.result


def _feeds_cube(op: Op) -> bool:
    """The cube transposes an operand as it loads it."""
    return op.name == "tt.trans" and all(user.name == "tt.dot" for user in op.result.users)


def _compute(work: ProgramWork, op: Op, times: float) -> None:
    values: list[Value] = op.results if op.name.startswith("tensor.") else [*op.operands, *op.results]
    widest = max((value.type for value in values), key=_padded_bytes)
    if op.name == "tensor.insert_slice":
        widest = op.operands[0].type
    if widest.bits == 64 or not widest.shape:
        # The vector unit has no 64-bit arithmetic.
        work.scalar_ops += times * widest.size
        return
    work.vector[VectorOp(_SPEEDS.get(op.name, "plain"), _padded_bytes(widest))] += times * len(op.results)
    if op.name == "tt.reduce" and int(op.attributes["axis"]) == len(widest.shape) - 1:
        # Then the lanes of each row's last repeat are folded into one.
        rows = widest.size // widest.shape[-1]
        work.vector[VectorOp("function", rows * ALIGNMENT)] += times * len(op.results)


def _padded_bytes(tile: Type) -> int:
    """Each row fills whole blocks of the UB, and bf16 is computed in fp32."""
    *rows, width = [extent for extent in tile.shape if extent > 1] or [1]
    row_bytes = width * (4 if tile.element == "bf16" else tile.element_bytes)
    return math.prod(rows) * math.ceil(row_bytes / ALIGNMENT) * ALIGNMENT

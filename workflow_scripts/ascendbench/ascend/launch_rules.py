"""The device rules on a launch: its grid, its arguments, and what the executor counted."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from ascendbench.ascend.kernel_rules import accessed_tile, main_accesses
from ascendbench.chips import Chip, Unit
from ascendbench.executor.counts import Counts
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import Kernel
from ascendbench.ttir.effects import in_place_updates, uses_addresses
from ascendbench.ttir.ir import Location, finding_at
from ascendbench.ttir.parser import parse

MAX_PROGRAMS = 65_535
PROGRAMS_PER_CORE = 16
ALIGNMENT = 32
# Fewer runs than this cost nothing that a profile would show.
_LEAST_RUNS = 32


@dataclass(frozen=True)
class Operand:
    """A tensor argument, whether it is a real one or a view in a trace."""

    # Equal for arguments that start at the same byte.
    start: Hashable
    element_bytes: int
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Call:
    kernel: Kernel
    grid: tuple[int, int, int]
    # By position among the kernel's parameters.
    tensors: Mapping[int, Operand]
    all_blocks_parallel: bool = False
    # The host's line that launches it.
    location: Location | None = None

    def finding(self, kind: str, message: str, *, warning: bool = False) -> Finding:
        return finding_at(self.location, kind, message, warning=warning)


def grid_findings(call: Call, chip: Chip) -> Iterator[Finding]:
    programs, launched = math.prod(call.grid), f"{call.kernel.name} is launched on the grid {call.grid}"
    unit: Unit = "cube" if any(op.name == "tt.dot" for op in parse(call.kernel.ttir).walk()) else "vector"
    cores = "num_aicore" if unit == "cube" else "num_vectorcore"
    advice = f"Launch {cores} programs, and loop over the work inside the kernel."
    if min(call.grid) < 1:
        message = (
            f"{launched}, and an empty grid aborts the process on a device. Skip the launch on the host."
        )
        yield call.finding("grid_limit", message)
    elif call.all_blocks_parallel:
        return  # The compiler then folds the grid onto the cores itself.
    elif programs > MAX_PROGRAMS:
        message = f"{launched}: {programs:,} programs, where a device takes {MAX_PROGRAMS:,} in all. {advice}"
        yield call.finding("grid_limit", message)
    elif programs > PROGRAMS_PER_CORE * chip.cores(unit):
        message = (
            f"{launched}: {programs:,} programs for {chip.cores(unit)} {unit} cores, each paying to start."
        )
        yield call.finding("many_programs", f"{message} {advice}", warning=True)


def tuning_findings(call: Call, restored: Collection[str]) -> Iterator[Finding]:
    """For a launch whose configurations a device would time, one after another, on the same arguments."""
    names, tensors = call.kernel.parameters, call.tensors
    safe = {tensor.start for position, tensor in tensors.items() if names[position] in restored}
    updated = {
        names[written]
        for written, read in in_place_updates(parse(call.kernel.ttir))
        if {written, read} <= tensors.keys() and tensors[written].start == tensors[read].start
        if tensors[written].start not in safe
    }
    if updated:
        message = (
            f"{call.kernel.name} is autotuned and updates {', '.join(sorted(updated))} in place, so a "
            f"device's trial runs would repeat the update. Add restore_value={sorted(updated)}."
        )
        yield call.finding("autotune_in_place", message, warning=True)


def access_findings(call: Call, counts: Counts) -> Iterator[Finding]:
    module = parse(call.kernel.ttir)
    # Rows of an odd length are misaligned whatever the kernel does, and a pointer table hides their length.
    has_table = uses_addresses(module)
    ragged = {
        tensor.element_bytes
        for tensor in call.tensors.values()
        if len(tensor.shape) > 1 and tensor.shape[-1] * tensor.element_bytes % ALIGNMENT
    }
    for op in main_accesses(module):
        access, tile = counts.accesses.get(op), accessed_tile(op)
        if access is None or access.runs < _LEAST_RUNS:
            continue
        # A tile of several axes may well be contiguous along another one than its last.
        is_row = tile.size in tile.shape
        if is_row and access.runs == access.lanes >= _LEAST_RUNS * counts.executions[op]:
            message = (
                f"no two lanes of this {op.name[3:]} are neighbours in memory, so each moves on its own. "
                "Move a contiguous tile, and take it apart in the kernel."
            )
            yield op.finding("scalar_access", message, warning=True)
        elif (
            2 * access.misaligned_runs >= access.runs - 1
            and access.lanes * tile.element_bytes >= ALIGNMENT * access.runs
            and not (has_table or tile.element_bytes in ragged)
        ):
            message = (
                f"{access.misaligned_runs:,} of the {access.runs:,} stretches that this {op.name[3:]} moves "
                f"start off a {ALIGNMENT}-byte boundary. Make its offsets multiples of "
                f"{ALIGNMENT // tile.element_bytes} elements."
            )
            yield op.finding("misaligned_access", message, warning=True)


class BatchWatch:
    """Finds a `constexpr` that grows with a tensor's first axis, in launches that agree on all other axes."""

    def __init__(self) -> None:
        self._first: dict[Hashable, Call] = {}

    def see(self, call: Call) -> Iterator[Finding]:
        tensors = _by_name(call)
        model = (
            call.kernel.name,
            *((name, item.element_bytes, item.shape[1:]) for name, item in tensors.items()),
        )
        for name, value in call.kernel.constexprs.items():
            if not isinstance(value, int) or isinstance(value, bool) or value < 2:
                continue
            earlier = self._first.setdefault((model, name), call)
            before = earlier.kernel.constexprs[name]
            if not isinstance(before, int) or before == value or _may_be_bucketed(name, earlier, call):
                continue
            for key, tensor in _by_name(earlier).items():
                then, now = tensor.shape[:1], tensors[key].shape[:1]
                if then and now and then[0] and Fraction(now[0], then[0]) == Fraction(value, before):
                    message = (
                        f"{call.kernel.name}'s constexpr {name} went from {before} to {value} as {key} "
                        f"went from {then[0]} to {now[0]} rows, so each batch size compiles anew. "
                        "Make it a plain argument."
                    )
                    yield call.finding("batch_constexpr", message, warning=True)
                    break


def _by_name(call: Call) -> dict[str, Operand]:
    return {call.kernel.parameters[position]: tensor for position, tensor in call.tensors.items()}


def _may_be_bucketed(name: str, *calls: Call) -> bool:
    """A tile that is rounded up to a power of two has few sizes, and must be a `constexpr`."""

    def is_such_a_tile(kernel: Kernel) -> bool:
        value = kernel.constexprs[name]
        ranges = (op for op in parse(kernel.ttir).walk() if op.name == "tt.make_range")
        return any(op.result.type.size == value and op.result.type.size.bit_count() == 1 for op in ranges)

    return all(is_such_a_tile(call.kernel) for call in calls)

"""The device rules on a launch: its grid, its arguments, and what the executor counted."""

from __future__ import annotations

import functools
import math
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass

from ascendbench.ascend.compiler import Fit
from ascendbench.ascend.kernel_rules import ALIGNMENT, accessed_tile, main_accesses
from ascendbench.ascend.miscompiles import Sight, known_miscompiles
from ascendbench.chips import Chip, Unit
from ascendbench.executor.counts import Counts
from ascendbench.releases import PINNED, release
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import Kernel
from ascendbench.ttir.effects import in_place_updates, uses_addresses
from ascendbench.ttir.ir import Location, Op, finding_at
from ascendbench.ttir.parser import parse

MAX_PROGRAMS = 65_535
PROGRAMS_PER_CORE = 16
# Fewer runs than this cost nothing that a profile would show.
_LEAST_RUNS = 32
_BARRIER_REPORT = "https://github.com/triton-lang/triton-ascend/issues/1738"


@dataclass(frozen=True)
class Operand:
    """A tensor argument, whether it is a real one or a view in a trace."""

    # Equal for arguments that start at the same byte.
    start: Hashable
    element_bytes: int
    shape: tuple[int, ...]
    # In elements. Empty for a contiguous tensor.
    strides: tuple[int, ...] = ()

    @property
    def has_ragged_rows(self) -> bool:
        """Whether some of its rows start off a boundary, whatever a kernel does."""
        pitches = [
            stride
            for stride, extent in zip(self.strides, self.shape, strict=False)
            if min(stride, extent) > 1
        ]
        lengths = self.shape[-1:] if len(self.shape) > 1 else ()
        return any(count * self.element_bytes % ALIGNMENT for count in (*lengths, *pitches))


@dataclass(frozen=True)
class Call:
    kernel: Kernel
    grid: tuple[int, int, int]
    # By position among the kernel's parameters.
    tensors: Mapping[int, Operand]
    all_blocks_parallel: bool = False
    # The host's line that launches it.
    location: Location | None = None
    # The constexprs that an autotuner chose.
    tuned: Collection[str] = ()

    def finding(self, kind: str, message: str, *, warning: bool = False) -> Finding:
        return finding_at(self.location, kind, message, warning=warning)


def grid_findings(call: Call, chip: Chip, release_name: str = PINNED) -> Iterator[Finding]:
    programs = math.prod(call.grid)
    launched = f"{call.kernel.name} is launched on the grid {call.grid}"
    unit, barriers = _outline(call.kernel.ttir)
    cores = "num_aicore" if unit == "cube" else "num_vectorcore"
    advice = f"Launch {cores} programs, and loop over the work inside the kernel."
    grid = release(release_name).grid
    if obstacle := grid.obstacle(call.kernel.ttir, call.kernel.options):
        advice = f"triton-ascend {release_name} does not fold the grid of a kernel with {obstacle}. {advice}"
    yield from _barriers(barriers, programs, chip, unit)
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


@functools.lru_cache(maxsize=64)
def _outline(ttir: str) -> tuple[Unit, list[Op]]:
    """The unit whose cores run a kernel, and its barriers across programs."""
    ops = list(parse(ttir).walk())
    barriers = [op for op in ops if op.name == "tt.custom" and op.words[:1] == ["sync_block_all"]]
    return "cube" if any(op.name == "tt.dot" for op in ops) else "vector", barriers


def _barriers(barriers: list[Op], programs: int, chip: Chip, unit: Unit) -> Iterator[Finding]:
    cores = chip.cores(unit)
    for op in barriers:
        if programs > cores:
            message = (
                f"this barrier waits for all {programs:,} programs, but only {cores} run at once, one on "
                f"each {unit} core. Launch at most {cores} and loop over the work, or split the kernel here."
            )
            yield op.finding("barrier", message)
        elif unit == "vector" and "all_vector" not in op.attributes.get("str_args", []) and programs > 1:
            message = (
                "this barrier also waits for the cube cores, which a kernel with no tl.dot does not start. "
                f'That is reported to hang ({_BARRIER_REPORT}). Use the mode "all_vector".'
            )
            yield op.finding("barrier", message, warning=True)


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


def access_findings(call: Call, fit: Fit, counts: Counts) -> Iterator[Finding]:
    """The call's kernel is the one that the executor ran."""
    module = parse(call.kernel.ttir)
    # Rows of an odd length are misaligned whatever the kernel does, and a pointer table hides their length.
    has_table = uses_addresses(module)
    ragged = {tensor.element_bytes for tensor in call.tensors.values() if tensor.has_ragged_rows}
    yield from known_miscompiles(Sight(module, fit, counts))
    for op in main_accesses(module):
        access = counts.accesses.get(op)
        if access is None or access.runs < _LEAST_RUNS:
            continue
        if fit.access(op.position).is_element_loop:
            continue  # That has its own warning, with the cause.
        tile = accessed_tile(op)
        # A tile of several axes may well be contiguous along another one than its last.
        is_row = tile.size in tile.shape
        is_often_misaligned = 2 * access.misaligned_runs >= access.runs - 1
        has_long_runs = access.lanes * tile.element_bytes >= ALIGNMENT * access.runs
        could_be_aligned = not (has_table or tile.element_bytes in ragged)
        if is_row and access.runs == access.lanes >= _LEAST_RUNS * counts.executions[op]:
            message = (
                f"no two lanes of this {op.short_name} are neighbours in memory, so each moves on its own. "
                "Move a contiguous tile, and take it apart in the kernel."
            )
            yield op.finding("scalar_access", message, warning=True)
        elif is_often_misaligned and has_long_runs and could_be_aligned:
            message = (
                f"{access.misaligned_runs:,} of the {access.runs:,} stretches that this {op.short_name} "
                f"moves start off a {ALIGNMENT}-byte boundary. Make its offsets multiples of "
                f"{ALIGNMENT // tile.element_bytes} elements."
            )
            yield op.finding("misaligned_access", message, warning=True)

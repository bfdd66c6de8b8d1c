"""Runs a kernel's grid on CPU tensors."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import torch

from ascendbench.errors import HarnessFault
from ascendbench.executor import abi, reports
from ascendbench.executor.addresses import Pointer, span_bytes, storage_key, whole_storage
from ascendbench.executor.binding import Argument, BadArguments, Binding
from ascendbench.executor.counts import Counts
from ascendbench.executor.lowering import UnsupportedOp
from ascendbench.executor.program import Program, compile_ttir
from ascendbench.executor.running import Grid, GridRun, Options
from ascendbench.executor.sharing import IN_ORDER, Conflict, Contested, Use
from ascendbench.schemas.findings import Finding, FindingError

__all__ = ["Argument", "BadArguments", "Grid", "Options", "Result", "launch"]

# A launch on less memory than this is over before a thread has started.
_THREADED_BYTES = 1 << 20
# An offset into a tensor of this many elements can wrap and still land inside it.
_HIDES_WRAPS = 1 << 31


@dataclass
class Result:
    counts: Counts
    # The `storage_key` of each tensor that was stored to.
    stored: set[int]
    warnings: list[Finding] = field(default_factory=list)
    # The work done, in reference seconds.
    seconds: float = 0.0
    # With `watch_races`, by slot.
    contested: dict[int, Contested] = field(default_factory=dict)
    # The `storage_key` of the tensor in each slot.
    storages: dict[int, int] = field(default_factory=dict)
    # At the `witness`.
    conflict: Conflict | None = None
    last_store: Use | None = None


def launch(
    ttir: str,
    grid: Grid,
    arguments: Sequence[Argument],
    tables: Mapping[int, Pointer] | None = None,
    options: Options | None = None,
) -> Result:
    """Run the grid, or raise FindingError at its first fault.

    `tables` gives the slots of the addresses that the kernel gets as data.
    """
    if max(grid) >= 1 << 31:
        raise BadArguments(f"The grid {grid} does not fit 32-bit program ids.")
    options = options or Options()
    tensors = (item.tensor for item in (*arguments, *(tables or {}).values()) if isinstance(item, Pointer))
    is_huge = any(span_bytes(tensor) // tensor.element_size() > _HIDES_WRAPS for tensor in tensors)
    program = compile_ttir(ttir, True) if options.check_wraps or is_huge else compile_ttir(ttir)
    binding = bind(program, arguments, tables)
    run = _on_threads(program, binding, grid, options) or GridRun(program, binding, grid, options, 1).run()
    if run.faults[0]:
        raise FindingError(_explained(ttir, run, binding, grid, options) or _fault(program, run, binding))
    state, sites = run.states[0], program.source.sites
    storages = {slot: storage_key(pointer.tensor) for slot, pointer in binding.slots.items()}
    return Result(
        counts=run.counts(),
        stored={key for slot, key in storages.items() if run.spans[slot].stored},
        warnings=sorted(_noticed(run, binding, grid, options), key=str),
        seconds=run.seconds,
        contested=run.shadows.contested() if run.team.has_conflict else {},
        storages=storages,
        conflict=reports.conflict(state, sites, binding.slots, options.witness) if options.witness else None,
        last_store=reports.last_store(state, sites),
    )


def bind(program: Program, arguments: Sequence[Argument], tables: Mapping[int, Pointer] | None) -> Binding:
    return Binding([value.type for value in program.module.entry.parameters], arguments, tables or {})


def writable_memory(program: Program, binding: Binding) -> list[torch.Tensor]:
    """Each storage that the launch may write, as bytes."""
    return [
        whole_storage(binding.slots[slots[0]].tensor) for slots in binding.storages(program.writes).values()
    ]


def is_in_place(program: Program, binding: Binding) -> bool:
    """Whether the launch may read a storage that it may also write."""
    return not binding.storages(program.reads).keys().isdisjoint(binding.storages(program.writes))


def _on_threads(program: Program, binding: Binding, grid: Grid, options: Options) -> GridRun | None:
    """A run on several threads, if it is sure to equal a run on one. If not, it leaves no harm behind."""
    threads = min(options.threads, math.prod(grid))
    if threads < 2 or sum(span_bytes(item.tensor) for item in binding.slots.values()) < _THREADED_BYTES:
        return None
    is_ordered = program.source.has_barrier or any(
        op.name.startswith(("tt.atomic", "tt.print")) for op in program.source.sites
    )
    if is_ordered or options.footprint or options.witness or options.schedule != IN_ORDER:
        return None
    # A kernel that reads nothing of what it writes just writes the same again when it is repeated. Any other
    # needs its memory put back, and a limit, since a race could make it endless.
    must_save = is_in_place(program, binding)
    if must_save and math.isinf(options.seconds):
        return None
    run = GridRun(program, binding, grid, options, threads, must_save).run()
    # Which two programs are seen to meet depends on the order in which they end.
    has_met = options.waives and run.notices(abi.MERGES_MEET)
    if not (any(run.faults) or run.team.has_conflict or has_met or run.seconds > options.seconds):
        return run
    run.shadows.undo()
    return None


def _noticed(run: GridRun, binding: Binding, grid: Grid, options: Options) -> Iterator[Finding]:
    """The warnings, and the errors that were waived."""
    for op, notice in run.notices(abi.STRAYED).items():
        yield reports.dropped_mask(op, notice, grid, binding.slots)
    for op, notice in run.notices(abi.INEXACT).items():
        yield reports.inexact_division(op, notice, grid)
    if options.waives:
        for code in abi.WAIVABLE:
            for op, notice in run.notices(code).items():
                yield reports.access_fault(code, op, notice, grid, binding.slots)


def _fault(program: Program, run: GridRun, binding: Binding) -> Finding:
    if run.faults[0] == abi.OUT_OF_MEMORY:
        raise HarnessFault("There is no memory left for the executor's own stacks and tables.")
    return reports.fault(run.faults[0], program.source.sites, run.states[0], binding.slots)


def _explained(ttir: str, run: GridRun, binding: Binding, grid: Grid, options: Options) -> Finding | None:
    """An access out of bounds may come from an index that wrapped, and then a mask is the wrong cure."""
    if run.faults[0] != abi.OUT_OF_BOUNDS:
        return None
    # The first run may have left a lock taken.
    alone = Options(
        seconds=2 * run.seconds + 0.01,
        padding=options.padding,
        programs=[run.states[0].program],
        waives=options.waives,
    )
    with suppress(UnsupportedOp):
        checking = compile_ttir(ttir, True)
        again = GridRun(checking, binding, grid, alone, 1).run()
        if again.faults[0] == abi.INDEX_WRAPPED:
            return _fault(checking, again, binding)
    return None

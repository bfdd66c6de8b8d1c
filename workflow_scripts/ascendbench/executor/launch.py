"""Runs a kernel's grid on CPU tensors."""

from __future__ import annotations

import ctypes
import math
import struct
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch

from ascendbench.errors import HarnessFault, TabError
from ascendbench.executor import abi, effort, reports
from ascendbench.executor.addresses import Pointer, address, byte_offset, span_bytes, storage_key
from ascendbench.executor.build import runtime
from ascendbench.executor.code import ALIGNMENT
from ascendbench.executor.counts import Access, Counts, Footprint
from ascendbench.executor.program import compile_ttir
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.ttir.types import Type

Argument = Pointer | int | float
Grid = tuple[int, int, int]
# A barrier between cores joins the programs that a chip runs at once.
_MOST_CORES = 64
_NARROW_FLOATS = {"f16": torch.float16, "bf16": torch.bfloat16}


class BadArguments(TabError):
    """A launch's arguments do not fit its kernel's parameters."""


@dataclass(frozen=True)
class Options:
    # The limit on the work, in reference seconds.
    seconds: float = math.inf
    # The byte that fills lanes which a load masks off without `other`. Devices give zero, or leftovers.
    padding: int = 0
    watch_races: bool = False
    footprint: Footprint | None = None
    # Receives each line of `tl.device_print`.
    printer: Callable[[str], None] | None = None
    # Run only these programs, numbered with the first axis fastest.
    programs: Sequence[int] | None = None


@dataclass
class Result:
    counts: Counts
    # The `storage_key` of each tensor that was stored to.
    stored: set[int]
    warnings: list[Finding] = field(default_factory=list)
    # The work done, in reference seconds.
    seconds: float = 0.0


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
    options, program = options or Options(), compile_ttir(ttir)
    source, slots = program.source, dict(tables or {})
    words = _pack([value.type for value in program.module.entry.parameters], arguments, slots)
    spans, _shadows = _spans(slots, options)
    sites, trips = (abi.Site * len(source.sites))(), (ctypes.c_int64 * len(source.blocks))()
    listed = None if options.programs is None else np.array(options.programs, np.int64)
    count = 0 if min(grid) < 1 else min(math.prod(grid), 1 << 62) if listed is None else len(listed)
    together = max(1, min(count, _MOST_CORES)) if source.has_barrier else 1
    arena = np.zeros(together * source.arena_bytes + ALIGNMENT, np.uint8)
    state = abi.LaunchState(
        spans=spans,
        span_count=len(spans),
        sites=sites,
        trips=trips,
        arena=arena.ctypes.data + -arena.ctypes.data % ALIGNMENT,
        arena_bytes=source.arena_bytes,
        together=together,
        arguments=words.ctypes.data,
        fuel=effort.units_in(options.seconds),
        padding=options.padding,
        grid=grid,
    )
    if printer := options.printer:
        state.print = abi.Print(
            lambda site, operand, data: printer(
                reports.printed(source.sites[site], operand, data, tuple(state.pid))
            )
        )
    entry = ctypes.cast(program.library.program, ctypes.c_void_p)
    fault = runtime().tab_run(
        ctypes.byref(state), entry, None if listed is None else listed.ctypes.data, count
    )
    if fault == abi.OUT_OF_MEMORY:
        raise HarnessFault(f"There is no memory for the stacks of {together} programs that share a barrier.")
    if fault:
        op = source.sites[state.fault_site] if state.fault_site >= 0 else None
        raise FindingError(reports.fault(fault, op, state, slots))

    counts = Counts(Counter(), {})
    for block, trip_count in zip(source.blocks, trips, strict=True):
        counts.executions.update(dict.fromkeys(block.ops, trip_count))
    for op, site in zip(source.sites, sites, strict=True):
        if site.lanes:
            counts.accesses[op] = counts.accesses.get(op, Access()) + Access(
                site.lanes, site.runs, site.misaligned_runs
            )
    races = [
        reports.race(op, site, slots)
        for op, site in zip(source.sites, sites, strict=True)
        if site.race_address
    ]
    stored = {storage_key(slots[slot].tensor) for slot in slots if spans[slot].stored}
    return Result(
        counts, stored, races, (effort.units_in(options.seconds) - state.fuel) / effort.UNITS_PER_SECOND
    )


def _pack(parameters: list[Type], arguments: Sequence[Argument], slots: dict[int, Pointer]) -> np.ndarray:
    """Each argument as 64 bits. A pointer gets a slot of its own, which limits it to its view's span."""
    if len(parameters) != len(arguments):
        raise BadArguments(
            f"The kernel takes {len(parameters)} arguments, but the launch has {len(arguments)}."
        )
    words = []
    for position, (kind, argument) in enumerate(zip(parameters, arguments, strict=True)):
        if isinstance(argument, Pointer) and kind.pointee:
            slot = max(slots, default=0) + 1
            slots[slot] = argument
            words.append(address(slot))
        elif isinstance(argument, int | float) and kind.is_float:
            words.append(_float_bits(kind, float(argument)))
        elif isinstance(argument, int):
            words.append(argument % (1 << kind.bits))
        else:
            raise BadArguments(
                f"Argument {position} of the launch does not fit its parameter's type, {kind}."
            )
    return np.array(words, np.uint64)


def _float_bits(kind: Type, number: float) -> int:
    if kind.element == "f64":
        return int.from_bytes(struct.pack("<d", number), "little")
    rounded = torch.tensor([number], dtype=torch.float64).to(_NARROW_FLOATS.get(kind.element, torch.float32))
    return int.from_bytes(rounded.view(torch.uint8).numpy().tobytes(), "little")


def _spans(
    slots: dict[int, Pointer], options: Options
) -> tuple[ctypes.Array[abi.Span], dict[int, np.ndarray]]:
    """The span table, and the arrays that it points into, which must outlive it."""
    if not all(0 < slot < abi.MAX_SLOTS for slot in slots):
        raise BadArguments(f"A launch's tensors must have slots from 1 to {abi.MAX_SLOTS - 1:,}.")
    spans = (abi.Span * (max(slots, default=0) + 1))()
    writers: dict[int, np.ndarray] = {}
    for slot, pointer in slots.items():
        tensor, span = pointer.tensor, spans[slot]
        storage, offset = tensor.untyped_storage(), byte_offset(tensor)
        if storage.device.type != "cpu":
            raise BadArguments(
                f"{pointer.name} is on the {storage.device.type} device, so it has no data here."
            )
        span.data = storage.data_ptr() + offset
        span.bytes = min(span_bytes(tensor), storage.nbytes() - offset)
        if options.footprint:
            span.touched = options.footprint.marks(tensor).ctypes.data + offset
        if options.watch_races:
            if storage_key(tensor) not in writers:
                writers[storage_key(tensor)] = np.zeros(storage.nbytes(), np.uint32)
            span.writer = writers[storage_key(tensor)].ctypes.data + 4 * offset
    return spans, writers

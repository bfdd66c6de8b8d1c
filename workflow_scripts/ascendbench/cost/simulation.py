"""Runs one program of a schedule on the native machine, and times what it issued."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Mapping, Sequence
from ctypes import c_double, c_int, c_int64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ascendbench.cost.errors import Unpriceable
from ascendbench.cost.schedule import Schedule
from ascendbench.cost.steps import AMOUNTS
from ascendbench.cost.translation import CoreCode, Guess
from ascendbench.executor import abi
from ascendbench.executor.build import build_library

_NATIVE = Path(__file__).parent / "native"
_EVENT = np.dtype([("step", "i4"), ("flag", "i4"), ("amounts", "f4", AMOUNTS)])
_PRICE = np.dtype([("action", "i4"), ("pipe", "i4"), ("partner", "i4"), ("cycles", "f4", AMOUNTS + 1)])
_COURSE = np.dtype([("start", "f8"), ("end", "f8"), ("cause", "i8"), ("next", "i8")])
_READ = np.dtype([("line", "i8"), ("count", "i8"), ("step", "i8")])
_READS = 2048
_FINISHED, _NEEDS_GUESSES = 0, 1
# Of a longer program, this many events of each core are timed, and the rest in proportion.
MOST_EVENTS = 1 << 16
_FUEL = 1 << 30


class NeedsGuesses(Exception):
    """The vector unit decides a loop or a branch, and the machine computes no tiles."""


class _Machine(ctypes.Structure):
    _fields_ = (
        ("code", c_void_p),
        ("length", c_int64),
        ("registers", c_void_p),
        ("spans", c_void_p),
        ("span_count", c_int64),
        ("events", c_void_p),
        ("room", c_int64),
        ("count", c_int64),
        ("totals", c_void_p),
        ("latest", c_void_p),
        ("traffic", c_void_p),
        ("reads", c_void_p),
        ("fuel", c_int64),
    )


@functools.cache
def _library() -> ctypes.CDLL:
    source = "".join((_NATIVE / name).read_text() for name in ("machine.h", "machine.c", "pipes.c"))
    library = build_library(source.replace('#include "machine.h"', ""))
    library.cost_time.restype = c_double
    library.cost_time.argtypes = [c_void_p, c_int64, c_int64, c_int, c_void_p, c_void_p, c_void_p]
    return library


@dataclass(frozen=True)
class Issued:
    """What one program asks of the chip. No constant of the model enters it."""

    # The first core's, then the second's. Steps are numbered through both.
    events: np.ndarray
    middle: int
    is_cut: bool
    # For each step: the sums of its amounts, and how often it ran.
    totals: np.ndarray
    # For each slot of the launch: the bytes read and written.
    traffic: np.ndarray
    # The lines of the L2 at which its reads most often start: each `line`, its `count`, and a `step` that
    # reads it.
    reads: np.ndarray
    # The machine's instructions.
    effort: int


@dataclass(frozen=True)
class Timing:
    cycles: float
    # For each step: its amounts, and its count of latencies, on the chain of events that decides the end.
    critical: np.ndarray
    # Each event's `start` and `end`.
    courses: np.ndarray


class _CoreRun(NamedTuple):
    events: np.ndarray
    is_cut: bool
    reads: np.ndarray
    effort: int


def issue(
    schedule: Schedule,
    program: int,
    parameters: Sequence[float],
    spans: ctypes.Array[abi.Span],
    guesses: Mapping[Guess, float],
) -> Issued:
    """`program` is numbered as on a card, with the last axis fastest. `parameters` end with the grid."""
    totals = np.zeros((len(schedule.steps), AMOUNTS + 1))
    traffic = np.zeros((len(spans), 2))
    runs = []
    first_step = 0
    for core in schedule.cores:
        registers = _registers(core, program, parameters, guesses)
        run = _run_core(core, registers, spans, totals[first_step:], traffic)
        run.events["step"] += first_step
        run.reads["step"] += first_step
        runs.append(run)
        first_step += len(core.steps)
    return Issued(
        events=np.concatenate([run.events for run in runs]),
        middle=len(runs[0].events),
        is_cut=any(run.is_cut for run in runs),
        totals=totals,
        traffic=traffic,
        reads=np.concatenate([run.reads for run in runs]),
        effort=sum(run.effort for run in runs),
    )


def _run_core(
    core: CoreCode,
    registers: np.ndarray,
    spans: ctypes.Array[abi.Span],
    totals: np.ndarray,
    traffic: np.ndarray,
) -> _CoreRun:
    """It adds to `totals` and `traffic`."""
    events = np.empty(MOST_EVENTS, _EVENT)
    latest = np.zeros(len(core.steps), np.int64)
    reads = np.zeros(_READS, _READ)
    machine = _Machine(
        code=core.instructions.ctypes.data,
        length=len(core.instructions),
        registers=registers.ctypes.data,
        spans=ctypes.addressof(spans),
        span_count=len(spans),
        events=events.ctypes.data,
        room=len(events),
        totals=totals.ctypes.data,
        latest=latest.ctypes.data,
        traffic=traffic.ctypes.data,
        reads=reads.ctypes.data,
        fuel=_FUEL,
    )
    ending = _library().cost_run(ctypes.byref(machine))
    if ending == _NEEDS_GUESSES:
        raise NeedsGuesses
    if ending != _FINISHED:
        raise Unpriceable("a program is too long to simulate")
    is_cut = machine.count > len(events)
    return _CoreRun(events[: machine.count], is_cut, reads[reads["count"] > 0], _FUEL - machine.fuel)


def _registers(
    core: CoreCode, program: int, parameters: Sequence[float], guesses: Mapping[Guess, float]
) -> np.ndarray:
    if len(parameters) != len(core.parameters):
        raise Unpriceable("its schedule has other parameters than the kernel")
    registers = core.registers.copy()
    registers[[core.program, *core.parameters]] = [program, *parameters]
    if guesses:
        for guess in core.guesses:
            registers[guess.register] = guesses[guess]
    return registers


def price_list(schedule: Schedule, cycles: Mapping[str, float]) -> np.ndarray:
    """`cycles` gives the cost of one unit of each term."""
    rows = []
    for step in schedule.steps:
        costs = [*(cycles[term] for term in step.terms), *[0.0] * (AMOUNTS - len(step.terms))]
        latency = cycles[step.latency] if step.latency else 0
        rows.append((step.action, step.pipe, step.partner, [*costs, latency]))
    return np.array(rows, _PRICE)


def time(issued: Issued, prices: np.ndarray) -> Timing:
    events = issued.events
    courses = np.zeros(len(events), _COURSE)
    critical = np.zeros_like(issued.totals)
    pointers = (array.ctypes.data for array in (prices, courses, critical))
    cycles = _library().cost_time(events.ctypes.data, issued.middle, len(events), issued.is_cut, *pointers)
    if not issued.is_cut:
        return Timing(cycles, critical, courses)
    costs = prices["cycles"][:, :AMOUNTS]
    timed = (courses["end"] - courses["start"]).sum()
    scale = (issued.totals[:, :AMOUNTS] * costs).sum() / timed
    return Timing(cycles * scale, critical * scale, courses)

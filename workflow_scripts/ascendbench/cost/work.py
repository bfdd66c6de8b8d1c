"""What a launch asks of the chip, learnt from some of its programs on the launch's real arguments."""

from __future__ import annotations

import functools
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ascendbench.ascend.compiler import Fit
from ascendbench.chips import Chip
from ascendbench.cost.errors import Unpriceable
from ascendbench.cost.schedule import Schedule, read_schedule
from ascendbench.cost.simulation import Issued, NeedsGuesses, issue
from ascendbench.cost.translation import Guess
from ascendbench.executor.addresses import Pointer, span_bytes, storage_key
from ascendbench.executor.binding import Argument, Binding
from ascendbench.executor.counts import Counts
from ascendbench.executor.running import Grid
from ascendbench.schemas.kernel import Kernel
from ascendbench.ttir.ir import Location
from ascendbench.ttir.parser import parse

_MOST_SAMPLES = 64
# The machine's instructions, for all samples together. Counting work and not time makes a prediction repeat.
_EFFORT = 1 << 21
_LEAST_SAMPLES, _NEIGHBOURS = 6, 4
_GOLDEN = (math.sqrt(5) - 1) / 2


class Storage(NamedTuple):
    """The tensors of a launch that share memory."""

    slots: list[int]
    bytes: int
    # Whether it was used just before, and so is in the L2 if there is room.
    is_warm: bool


class HotLine(NamedTuple):
    """The line of the L2 that programs which run together read most."""

    # By each program.
    reads: float = 0
    step: int = 0


@dataclass(frozen=True, eq=False)
class LaunchWork:
    kernel: str
    schedule: Schedule
    # The source line of each site.
    lines: Mapping[int, Location]
    programs: int
    # Programs from across the grid, in order. Of several, the last is the grid's last.
    samples: list[Issued]
    storages: list[Storage]
    # Of the tensors, by the position of their parameter.
    names: dict[int, str]
    hot_line: HotLine
    # Whether the trips of a loop, or the course of a branch, are the executor's averages.
    is_guessed: bool

    @property
    def weights(self) -> np.ndarray:
        """How many programs each sample stands for. The last is often a short one, and stands for itself."""
        others = len(self.samples) - 1
        if not others:
            return np.array([self.programs], float)
        return np.array([(self.programs - 1) / others] * others + [1], float)


def launch_work(
    kernel: Kernel,
    fit: Fit,
    chip: Chip,
    grid: Grid,
    arguments: Sequence[Argument],
    tables: Mapping[int, Pointer] | None,
    counts: Callable[[], Sequence[Counts]],
    warm: Container[int] | None = None,
) -> LaunchWork:
    """`counts` gives the executor's for some of the programs, and is called only if they are needed.

    `warm` holds the `storage_key` of what was used just before. By default all was, as in a repeated launch.
    """
    schedule = read_schedule(fit.schedule)
    binding = Binding([value.type for value in parse(kernel.ttir).entry.parameters], arguments, tables or {})
    spans = binding.spans(None)
    parameters = [
        float(word) if isinstance(item, Pointer) else item
        for item, word in zip(arguments, binding.words, strict=True)
    ]
    programs = math.prod(grid)
    wave = min(programs, chip.cores("cube" if schedule.uses_cube else "vector"))

    def sampled(guesses: Mapping[Guess, float]) -> tuple[list[Issued], HotLine]:
        issued = functools.cache(
            lambda program: issue(schedule, program, [*parameters, *grid], spans, guesses)
        )
        return _samples(issued, programs), _hot_line(list(map(issued, _neighbours(programs, wave))))

    is_guessed = False
    try:
        samples, hot_line = sampled({})
    except NeedsGuesses:
        is_guessed = True
        try:
            samples, hot_line = sampled(_guesses(schedule, fit.lines, counts()))
        except NeedsGuesses:
            raise Unpriceable("a size in its schedule is unknown") from None
    names = {position: item.name for position, item in enumerate(arguments) if isinstance(item, Pointer)}
    storages = list(_storages(binding, warm))
    return LaunchWork(
        kernel.name, schedule, fit.lines, programs, samples, storages, names, hot_line, is_guessed
    )


def _samples(issued: Callable[[int], Issued], programs: int) -> list[Issued]:
    chosen: list[int] = []
    effort = 0
    for program in itertools.islice(spread(programs), _MOST_SAMPLES):
        if effort > _EFFORT and len(chosen) >= _LEAST_SAMPLES:
            break
        chosen.append(program)
        effort += issued(program).effort
    return [issued(program) for program in sorted(chosen)]


def _neighbours(programs: int, wave: int) -> list[int]:
    """Some programs that run together."""
    # The middle of a grid is often where its programs pass from one line to the next.
    first = int((programs - wave) * _GOLDEN)
    return sorted({first + (wave - 1) * n // (_NEIGHBOURS - 1) for n in range(_NEIGHBOURS)})


def _storages(binding: Binding, warm: Container[int] | None) -> Iterator[Storage]:
    slots = defaultdict[int, list[int]](list)
    for slot, pointer in binding.slots.items():
        slots[storage_key(pointer.tensor)].append(slot)
    for key, shared in slots.items():
        tensors = [binding.slots[slot].tensor for slot in shared]
        size = min(sum(map(span_bytes, tensors)), tensors[0].untyped_storage().nbytes())
        yield Storage(shared, size, warm is None or key in warm)


def _hot_line(neighbours: list[Issued]) -> HotLine:
    """A line that only one of them reads holds nobody up, so each line's keenest reader is left out."""
    reads = np.concatenate([item.reads for item in neighbours])
    if len(neighbours) < 2 or not len(reads):
        return HotLine()
    _, first, lines = np.unique(reads["line"], return_index=True, return_inverse=True)
    readers = np.repeat(range(len(neighbours)), [len(item.reads) for item in neighbours])
    counts = np.zeros((len(first), len(neighbours)))
    np.add.at(counts, (lines, readers), reads["count"])
    shared = (counts.sum(1) - counts.max(1)) / (len(neighbours) - 1)
    return HotLine(float(shared.max()), int(reads["step"][first[shared.argmax()]]))


def spread(programs: int) -> Iterator[int]:
    """The last program, the first, and then others so that any number of them lie evenly over the grid."""
    seen: set[int] = set()
    # Steps of the golden ratio fall in with no period of a grid's axes.
    steps = (round((programs - 1) * (step * _GOLDEN % 1)) for step in range(4 * _MOST_SAMPLES))
    for program in (programs - 1, *steps):
        if program not in seen:
            seen.add(program)
            yield program


def _guesses(
    schedule: Schedule, lines: Mapping[int, Location], counts: Sequence[Counts]
) -> dict[Guess, float]:
    """The compiler keeps a loop's or a branch's line.

    One that it made itself is taken to run its body once.
    """
    reached, entered = Counter[object](), Counter[object]()
    for executions in (item.executions for item in counts):
        for op, times in executions.items():
            if op.name in ("scf.for", "scf.while", "scf.if"):
                # A `while` has its test first.
                region = op.regions[1] if op.name == "scf.while" else op.regions[0]
                body = region[0].ops
                reached[op.name, op.location] += times
                entered[op.name, op.location] += executions[body[0]] if body else 0
    keys = {
        guess: (guess.op, lines.get(guess.site or 0)) for core in schedule.cores for guess in core.guesses
    }
    return {guess: entered[key] / reached[key] if reached[key] else 1 for guess, key in keys.items()}

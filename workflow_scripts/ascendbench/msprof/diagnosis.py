"""Names what limits a kernel from its counters, with the evidence and what to try next."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from ascendbench.chips import Chip, Unit
from ascendbench.msprof.columns import CORES, PIPES, Kind
from ascendbench.msprof.msprof_op import BALANCE_LIMIT

Bottleneck = Literal["memory", "compute", "scalar", "latency", "unknown"]

SHORT_US = 5.0  # msmodeling puts a launch at 2 us for a vector kernel and 5 us for a cube one
BUSY = 0.7  # from where msprof-analyze's advisor calls a vector kernel bound by a pipe
COPIES_BUSY = 0.8
SCALAR_BUSY = 0.4  # the scalar unit issues every other pipe's work, so it starves them before it is full
CORES_RUNNING = 0.5
CONFLICTS = 0.1

_UNITS: dict[str, tuple[str, Bottleneck]] = {
    "cube": ("matrix unit", "compute"),
    "vec": ("vector unit", "compute"),
    "scalar": ("scalar unit", "scalar"),
    "mte1": ("MTE1 (L1 to L0)", "memory"),
    "mte2": ("MTE2 (loads)", "memory"),
    "mte3": ("MTE3 (stores)", "memory"),
    "fixpipe": ("fixpipe (L0C out)", "memory"),
}
_CORE_NAMES = {"aic": "cube core", "aiv": "vector core"}
_OFF_CORE = {"AI_CPU", "DSA_SQE", "HCCL", "COMMUNICATION"}

_LARGER_TILES = "Use larger tiles, as far as UB allows, so that each instruction and copy does more."
_CONTIGUOUS = "Make loads and stores contiguous and 32-byte aligned. Other accesses can become scalar loops."
_MULTIBUFFER = "Turn on multi-buffering (multibuffer=True) and loop over tiles, so that the pipes overlap."
_FUSE = "Fuse it with the kernels before and after it, to save launches and trips through global memory."
_ADVICE: dict[str, list[str]] = {
    "memory": [
        "Reuse data in UB: load each value once, and hoist loads that a loop repeats.",
        _CONTIGUOUS,
        _LARGER_TILES,
        _MULTIBUFFER,
        _FUSE,
    ],
    "scalar": [
        _CONTIGUOUS,
        "Keep int64, division and modulo out of the addressing in hot loops.",
        _LARGER_TILES,
        "Unroll short loops of a fixed length with tl.static_range.",
    ],
    "latency": [_MULTIBUFFER, _LARGER_TILES, _FUSE],
    "aiv_vec": [
        "Do less vector work: hoist what a loop repeats, drop needless casts, and multiply by a reciprocal.",
        "Use 16-bit types where accuracy allows, and tl.dot for sums of products.",
    ],
    "aic_cube": [
        "Keep tl.dot tiles multiples of 16, with little padding, and compare them with `tab l0`.",
        "Give tl.dot 16-bit or int8 operands. fp32 runs at a quarter of the rate or less.",
    ],
    "cube_memory": [
        "Use larger BLOCK_M and BLOCK_N, to reuse each loaded tile more, and compare them with `tab l0`.",
        "Accumulate over K in tl.dot and store once. Order the programs to share tiles in L2.",
        _CONTIGUOUS,
        _MULTIBUFFER,
    ],
}


@dataclass(frozen=True)
class Diagnosis:
    bottleneck: Bottleneck
    evidence: list[str]
    advice: list[str]


def diagnose(counters: Mapping[str, float], core_type: str, kind: Kind, chip: Chip) -> Diagnosis:
    """`counters` has a kernel's typical value for each numeric column that the profile holds."""
    if core_type in _OFF_CORE:
        return Diagnosis("unknown", [f"It runs on {core_type}, not on an AI core, so it has no pipes."], [])
    pipes = pipe_ratios(counters)
    verdict = _classify(counters, pipes, kind)
    evidence = list(verdict.evidence)
    advice = []
    if pipes:
        busy = ", ".join(f"{pipe} {ratio:.0%}" for pipe, ratio in pipes.items())
        evidence.append(f"Busy time by pipe: {busy}.")
    for fact, remedy in _grid_notes(counters, core_type, chip) + _counter_notes(counters):
        evidence.append(fact)
        if remedy:
            advice.append(remedy)
    return Diagnosis(verdict.bottleneck, evidence, advice + verdict.advice)


def pipe_ratios(counters: Mapping[str, float]) -> dict[str, float]:
    """The pipes that worked, busiest first. A core type that a kernel does not use shows zeros."""
    working = [(pipe, counters[pipe]) for pipe in PIPES if counters.get(pipe, 0) > 0]
    return dict(sorted(working, key=lambda item: -item[1]))


def _classify(counters: Mapping[str, float], pipes: dict[str, float], kind: Kind) -> Diagnosis:
    duration = counters.get("duration_us")
    if duration is not None and duration < SHORT_US:
        fact = f"It takes {duration:.3g} us, about the cost of a launch."
        return Diagnosis("latency", [fact], [_FUSE, "Give each launch more work."])

    running = max(counters.get(f"{core}_time_us", 0) for core in CORES)
    if duration and 0 < running < CORES_RUNNING * duration:
        fact = f"The cores run for only {running:.3g} us of its {duration:.3g} us."
        return Diagnosis("latency", [fact], [_FUSE, _LARGER_TILES])

    return _by_pipes(counters, pipes, kind, running)


def _by_pipes(
    counters: Mapping[str, float], pipes: dict[str, float], kind: Kind, running_us: float
) -> Diagnosis:
    # `msprof` divides by the pipe's own core's time, and in a mixed kernel one core may be done early.
    # `msprof op` divides by the task's, unless its rows are programs.
    def share(pipe: str) -> float:
        core, _ = pipe.split("_")
        own_us = counters.get(f"{core}_time_us")
        weight = own_us / running_us if own_us and kind != "msprof_op" else 1
        return pipes.get(pipe, 0) * weight

    busiest = max(pipes, key=share, default=None)
    copying = share("aiv_mte2") + share("aiv_mte3")
    starved = busiest in ("aic_scalar", "aiv_scalar") and copying < COPIES_BUSY
    if busiest and share(busiest) >= (SCALAR_BUSY if starved else BUSY):
        core, unit = busiest.split("_")
        label, bottleneck = _UNITS[unit]
        fact = f"The {_CORE_NAMES[core]}'s {label} is the busiest pipe, at {pipes[busiest]:.0%}."
        topic = "cube_memory" if (core, bottleneck) == ("aic", "memory") else bottleneck
        return Diagnosis(bottleneck, [fact], _ADVICE.get(busiest) or _ADVICE[topic])
    if copying >= COPIES_BUSY:
        fact = f"Loads and stores (MTE2 and MTE3) add up to {copying:.0%} of the time."
        return Diagnosis("memory", [fact], _ADVICE["memory"])
    if not any(pipe.endswith(("scalar", "mte2")) for pipe in pipes):
        remedy = "Profile with `msprof --task-time=l1 --aic-metrics=PipeUtilization` and read its op_summary."
        return Diagnosis("unknown", ["The profile has no counters of the scalar and copy pipes."], [remedy])
    fact = f"No pipe is busy for {BUSY:.0%} of the time: they wait for each other."
    return Diagnosis("latency", [fact], _ADVICE["latency"])


def _grid_notes(counters: Mapping[str, float], core_type: str, chip: Chip) -> list[tuple[str, str]]:
    # AI_CORE does not prove that the cube was used, so the counters come first.
    if counters.get("aic_time_us") or counters.get("aiv_time_us"):
        on_cube = bool(counters.get("aic_time_us"))
    else:
        on_cube = core_type in ("AI_CORE", "MIX_AIC")
    unit: Unit = "cube" if on_cube else "vector"
    cores = chip.cores(unit)
    blocks = counters.get("blocks", 0)
    fact = f"The grid size is {blocks:,.0f}, and an {chip.name} has {cores} {unit} cores."
    if blocks > 2 * cores:
        remedy = "Shrink the grid to one program a core and loop inside: each program has a fixed cost."
        return [(fact, remedy)]
    if 0 < blocks < cores / 2 and counters.get("duration_us", SHORT_US) >= SHORT_US:
        return [(fact, "Split the work over a larger grid, so that every core has some.")]
    return []


def _counter_notes(counters: Mapping[str, float]) -> list[tuple[str, str]]:
    """What the other metric groups add. A remedy is "" where the figure is only context."""
    notes = []
    if counters.get("programs_counted") == 0:
        notes.append(("The file's rows are programs, and all are zero.", "Profile it on a smaller grid."))
    for core, name in _CORE_NAMES.items():
        if us := counters.get(f"{core}_program_us"):
            notes.append((f"The file's rows are programs, which take {us:.3g} us each on a {name}.", ""))
        if (imbalance := counters.get(f"{core}_imbalance", 0)) > BALANCE_LIMIT:
            fact = f"The fastest {name} takes {imbalance:.0%} less time than the slowest."
            notes.append((fact, f"Divide the work evenly over the {name}s."))
        if hits := counters.get(f"{core}_l2_hit_percent"):
            notes.append((f"The {name}s hit L2 in {hits:.0f}% of their accesses.", ""))
    if (conflicts := counters.get("aiv_conflict", 0)) > CONFLICTS:
        fact = f"Conflicts stall the vector unit for {conflicts:.0%} of the time."
        notes.append((fact, "Change the tile's inner size, so that its rows fall in different UB banks."))
    moved_bytes = 1024 * (counters.get("read_kb", 0) + counters.get("write_kb", 0))
    if moved_bytes and counters.get("duration_us"):
        gb_per_s = moved_bytes / counters["duration_us"] / 1e3
        notes.append((f"It moves {gb_per_s:,.0f} GB/s of main memory.", ""))
    if 0 < counters.get("clock_mhz", 0) < counters.get("rated_mhz", 0):
        fact = f"It ran at {counters['clock_mhz']:.0f} MHz, under the rated {counters['rated_mhz']:.0f}."
        notes.append((fact, "Raise --warm-up and measure again."))
    return notes

"""triton-ascend's `costmodel_bench`, answered by our model. Like the original, it prices one program."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ascendbench.ascend.compiler import check_kernel
from ascendbench.chips import chip
from ascendbench.cost.errors import Unpriceable
from ascendbench.cost.model import CostModel
from ascendbench.cost.schedule import read_schedule
from ascendbench.cost.simulation import NeedsGuesses, issue, price_list, time
from ascendbench.executor import abi
from ascendbench.executor.addresses import address
from ascendbench.fake_device.accelerator import module
from ascendbench.fake_device.timing import notice
from ascendbench.frontend.jit import optimised_ttir
from ascendbench.schemas.kernel import Kernel
from ascendbench.scripts.report import ScriptSettings
from ascendbench.ttir.parser import parse
from ascendbench.ttir.types import UnreadableIR

_NOTICE = (
    "costmodel_bench is answered by ascendbench's cost model, and not by triton-ascend's. Each figure "
    "predicts one program, so multiply it by the waves of its grid before you compare tiles."
)


def install(settings: ScriptSettings) -> None:
    module(
        "triton.backends.ascend.runtime.costmodel_runtime",
        costmodel_bench=functools.partial(costmodel_bench, settings=settings),
    )
    # Such a script makes its own TTIR, and loads Ascend's dialects for that. The pinned release needs none.
    module("triton._C.libtriton.ascend.ir", load_dialects=lambda context: None)


def costmodel_bench(items: Iterable[Mapping[str, Any]], *, settings: ScriptSettings) -> dict[Any, float]:
    """Microseconds by each item's `config`. As in the original, an item that has no figure gets `inf`."""
    notice(_NOTICE)
    times = {}
    for item in items:
        if not isinstance(item, Mapping) or (config := item.get("config")) is None:
            continue
        try:
            times[config] = _one_program(item.get("ttir") or "", item.get("arg_bindings") or "", settings)
        except (Unpriceable, UnreadableIR) as error:
            notice(f"costmodel_bench gives inf for {config}: {error}")
            times[config] = math.inf
    return times


def _one_program(ttir: str, bindings: str, settings: ScriptSettings) -> float:
    ttir = optimised_ttir(ttir)
    entry = parse(ttir).entry
    soc = chip(settings.target.soc)
    kernel = Kernel(name=entry.name, ttir=ttir, parameters=[])
    fit = check_kernel(kernel, soc, seconds=settings.compile_seconds, toolchain=settings.toolchain)
    if fit.errors:
        raise Unpriceable(fit.errors[0].message)
    bound = {name: int(value) for name, value in re.findall(r"(\w+)\s*=\s*(-?\d+)", bindings)}
    program, grid = _program_and_grid(bound)
    arguments = [
        address(number + 1) if value.type.pointee else bound.get(f"arg{number}", math.nan)
        for number, value in enumerate(entry.parameters)
    ]
    schedule = read_schedule(fit.schedule)
    empty_spans = (abi.Span * (len(arguments) + 1))()
    try:
        issued = issue(schedule, program, [*arguments, *grid], empty_spans, {})
    except NeedsGuesses:
        raise Unpriceable(
            "a loop or a branch depends on data, or on an argument that is not bound."
        ) from None
    model = CostModel.of(soc, settings.cost_constants)
    return time(issued, price_list(schedule, model.cycles)).cycles / soc.clock_mhz


def _program_and_grid(bound: Mapping[str, int]) -> tuple[int, list[int]]:
    program, grid = 0, []
    for axis in "xyz":
        place = bound.get(f"pid_{axis}", 0)
        grid.append(max(bound.get(f"num_programs_{axis}", 1), place + 1))
        program = program * grid[-1] + place
    return program, grid

"""triton-ascend's own cost model, which releases have from 3.2.2."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Sequence
from pathlib import Path

from ascendbench.chips import Chip
from ascendbench.cost.model import Prediction, waves
from ascendbench.errors import HarnessFault, TabError
from ascendbench.processes.programs import Command, run_program
from ascendbench.processes.scratch import temporary_folder
from ascendbench.schemas.kernel import Kernel
from ascendbench.settings import TuningSettings
from ascendbench.toolchain.installation import Toolchain
from ascendbench.toolchain.sites import number_sites
from ascendbench.trace.model import Launch
from ascendbench.ttir.parser import parse
from ascendbench.tuning import bench_worker

_SECONDS = 600
_GRID_OPS = {"tt.get_program_id": "pid", "tt.get_num_programs": "num_programs"}


def model_folder(settings: TuningSettings, toolchain: Toolchain) -> Path | None:
    """The folder whose model is to be used, or None for the built-in one."""
    if settings.cost_model != "triton-ascend":
        return None
    folder = settings.triton_ascend or toolchain.packages
    if settings.triton_ascend and not (folder / "triton").is_dir():
        raise TabError(f"tuning.triton_ascend names {folder}, which holds no `triton` package.")
    if (file := settings.cost_model_file(folder)) and file.is_file():
        return folder
    raise TabError(
        f"The triton-ascend in {folder} has no costmodel_bench. "
        "Point tuning.triton_ascend at release 3.2.2 or later, or use the builtin cost model."
    )


def bindings(kernel: Kernel, launch: Launch) -> str:
    """The first program's integers. Arguments are numbered as the TTIR has them, pointers included."""
    bound = {f"arg{number}": item for number, item in enumerate(launch.arguments) if isinstance(item, int)}
    for op in parse(kernel.ttir).walk():
        if name := _GRID_OPS.get(op.name):
            axis = op.words[0]
            bound[f"{name}_{axis}"] = 0 if name == "pid" else launch.grid["xyz".index(axis)]
    return ",".join(f"{name}={value}" for name, value in bound.items())


def predict(folder: Path, chip: Chip, launches: Sequence[tuple[Kernel, Launch]]) -> list[Prediction | None]:
    """The model prices one program, so its figure is multiplied by the waves. None stands for its `inf`."""
    items = [
        {
            "config": f"launch_{number}",
            "ttir": number_sites(kernel.ttir)[0],
            "arg_bindings": bindings(kernel, launch),
        }
        for number, (kernel, launch) in enumerate(launches)
    ]
    times = _bench(folder, items)
    predictions: list[Prediction | None] = []
    for item, (kernel, launch) in zip(items, launches, strict=True):
        uses_cube = any(op.name == "tt.dot" for op in parse(kernel.ttir).walk())
        us = times.get(item["config"], math.inf) * waves(math.prod(launch.grid), chip, uses_cube)
        predictions.append(Prediction(us, None) if 0 < us < math.inf else None)
    return predictions


def _bench(folder: Path, items: list[dict[str, str]]) -> dict[str, float]:
    with temporary_folder() as scratch:
        asked, answer = scratch / "items.json", scratch / "answer.json"
        asked.write_text(json.dumps(items))
        command: Command = [sys.executable, "-I", bench_worker.__file__, folder.absolute(), asked, answer]
        ending = run_program(command, seconds=_SECONDS, folder=scratch)
        if ending.timed_out:
            raise HarnessFault(f"costmodel_bench did not finish in {_SECONDS} s.")
        if ending.code or not answer.is_file():
            cause = ending.last_words()[:300] or f"it ended with {ending.code}"
            raise HarnessFault(f"costmodel_bench in {folder} failed: {cause}")
        return dict(json.loads(answer.read_text()))

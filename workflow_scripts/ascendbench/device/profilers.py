"""The command lines of `msprof` and `msprof op`, and the files that they leave."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from ascendbench.chips import Chip
from ascendbench.device.plan import Row
from ascendbench.errors import HarnessFault, TabError
from ascendbench.msprof.reader import read_launches, read_profile
from ascendbench.msprof.summary import summarise
from ascendbench.schemas.measurement import KernelDetail

_MOST_LAUNCHES = 5000


def require_msprof() -> None:
    # Some releases refuse `--version`.
    if not shutil.which("msprof"):
        raise HarnessFault(
            "msprof is not on the node's PATH. Source CANN's set_env.sh in device.environment."
        )


def whole_process(output: Path) -> list[str]:
    """What goes before the program and its arguments."""
    flags = ["--task-time=l1", "--ai-core=on", "--aic-mode=task-based", "--aic-metrics=PipeUtilization"]
    return ["msprof", _output_flag(output), *flags]


def kernel_replay(output: Path, launched: Sequence[str]) -> list[str]:
    """What goes before a program that launches these kernels."""
    if " " in f"{sys.executable}{output}":
        raise HarnessFault("`msprof op` splits its command at spaces. Use a Python and a TMPDIR with none.")
    names = "|".join(dict.fromkeys(launched))
    count = min(len(launched), _MOST_LAUNCHES)
    flags = [f"--kernel-name={names}", f"--launch-count={count}", "--warm-up=5", "--aic-metrics=Default"]
    return ["msprof", "op", _output_flag(output), *flags]


def _output_flag(output: Path) -> str:
    """The folder must be fresh, with no link in its path, and not writable by others."""
    output.mkdir(mode=0o750)
    return f"--output={output.resolve()}"


def read_rows(output: Path, ending: str) -> list[Row]:
    _require(output, "op_summary*.csv", "msprof", ending)
    try:
        launches = read_launches(output)
    except TabError as error:
        raise HarnessFault(f"msprof's output is unusable: {error}") from error
    return [Row(name=launch.name, duration_us=launch.duration_us) for launch in launches]


def read_details(output: Path, ending: str, chip: Chip) -> list[KernelDetail]:
    _require(output, "OpBasicInfo*.csv", "msprof op", ending)
    return [
        KernelDetail(name=kernel.name, replay_us=kernel.median_us, bottleneck=kernel.bottleneck)
        for kernel in summarise(read_profile(output), chip).kernels
        if kernel.median_us is not None
    ]


def _require(output: Path, pattern: str, tool: str, ending: str) -> None:
    if not any(output.rglob(pattern)):
        raise HarnessFault(f"`{tool}` left no {pattern}. {ending}")

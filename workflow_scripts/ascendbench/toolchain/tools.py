"""Runs one of the toolchain's programs on untrusted input, within limits."""

from __future__ import annotations

import os
import re
import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from ascendbench import paths
from ascendbench.errors import HarnessFault
from ascendbench.processes.programs import Ending, ResourceLimits, run_program
from ascendbench.processes.scratch import temporary_folder
from ascendbench.toolchain.installation import Toolchain

_MEMORY_KIB = 8 << 20
_FILE_BLOCKS = 1 << 19
# The limit is on CPU time. The clock only catches a tool that hangs.
_CLOCK_FACTOR = 10
_OUR_FAULTS = ("No space left on device", "Disk quota exceeded", "for the --target option")
_CANNOT_START = (126, 127)
_HELP_SECONDS = 60
_CONFINE = (
    "import sys; sys.path.insert(0, sys.argv.pop(1)); "
    "from ascendbench.integrity.confined_tool import main; main(*sys.argv[1:])"
)
# By toolchain.
_flags: dict[str, set[str]] = {}


def run_tool(
    tool: Path,
    arguments: Sequence[str],
    folder: Path,
    seconds: int,
    variables: Mapping[str, str] | None = None,
    sandbox: Sequence[str] = (),
) -> Ending:
    """It sees none of our environment. A limit that it meets is ours, and no fault of the kernel's."""
    if not os.access(tool, os.X_OK):
        raise HarnessFault(f"The Ascend toolchain lacks {tool}. Run again to have it reinstalled.")
    ending = run_program(
        [*sandbox, tool, *arguments],
        seconds=_CLOCK_FACTOR * seconds,
        folder=folder,
        environment={"PATH": str(tool.parent), "TMPDIR": str(folder), **(variables or {})},
        limits=ResourceLimits(seconds, _MEMORY_KIB, _FILE_BLOCKS),
        kept=False,
    )
    if ending.timed_out:
        raise HarnessFault(
            f"{tool.name} did not finish in {seconds} s. Unroll less, or raise limits.compile_seconds."
        )
    if ending.code and re.search("out of memory|bad_alloc", ending.output):
        raise HarnessFault(f"{tool.name} ran out of memory, of which it may use {_MEMORY_KIB >> 20} GiB.")
    lines = ending.output.splitlines()
    fault = next((line for line in lines if any(sign in line for sign in _OUR_FAULTS)), None)
    if ending.code and (fault or ending.code in (*_CANNOT_START, -signal.SIGKILL, -signal.SIGTERM)):
        reason = fault or ending.output.strip()[-300:] or "it was stopped from outside"
        raise HarnessFault(f"{tool.name} could not do its work: {reason[:300]}")
    return ending


def libraries_for(toolchain: Toolchain) -> dict[str, str]:
    """The variables that a user's installation needs: CANN's programs find their libraries by one."""
    found = os.environ.get("LD_LIBRARY_PATH") if toolchain.own else None
    return {"LD_LIBRARY_PATH": found} if found else {}


def sandbox_for(toolchain: Toolchain) -> list[str]:
    """What goes before the command line of a tool that reads a stranger's TTIR."""
    if not toolchain.is_confined:
        return []
    start = [sys.executable, "-I", "-c", _CONFINE, str(paths.PACKAGE.parent)]
    return [*start, "forks" if toolchain.own else "alone", os.pathsep.join(map(str, _readable(toolchain)))]


def _readable(toolchain: Toolchain) -> list[Path]:
    if not toolchain.own:
        return [toolchain.folder]
    libraries = libraries_for(toolchain).get("LD_LIBRARY_PATH", "").split(os.pathsep)
    return [
        toolchain.folder,
        toolchain.own.folder,
        # A user's compiler may be a script, and starts others that lie beside it.
        toolchain.compiler.parent,
        toolchain.compiler.parent.with_name("lib"),
        *map(Path, ["/bin", "/usr/bin", sys.executable, *filter(os.path.isabs, libraries)]),
        Path(sys.prefix, "pyvenv.cfg"),
        paths.CONFIG / "chips.yaml",
        paths.CONFIG / "releases.yaml",
    ]


def takes_flag(toolchain: Toolchain, flag: str) -> bool:
    """Whether its compiler knows a flag, which is given as `--name` or `--name=value`."""
    if toolchain.id not in _flags:
        toolchain.install()
        with temporary_folder() as folder:
            ending = run_program(
                [toolchain.compiler, "--help-hidden"],
                seconds=_HELP_SECONDS,
                folder=folder,
                environment=libraries_for(toolchain),
                whole_output=True,
                kept=False,
            )
        if ending.code:
            raise HarnessFault(f"{toolchain.compiler} does not start: {ending.last_words()[:300]}")
        _flags[toolchain.id] = set(re.findall(r"^ +(--[\w-]+)", ending.output, re.MULTILINE))
    return flag.partition("=")[0] in _flags[toolchain.id]

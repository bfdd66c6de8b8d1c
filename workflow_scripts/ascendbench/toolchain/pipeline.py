"""Takes TTIR through Huawei's two tools, and reads what they leave behind. See `sites.py` for locations."""

from __future__ import annotations

import base64
import json
import os
import re
import signal
import sys
import zlib
from contextlib import suppress
from pathlib import Path

from ascendbench import paths
from ascendbench.common.models import Model
from ascendbench.errors import HarnessFault
from ascendbench.processes.programs import Ending
from ascendbench.processes.scratch import temporary_folder
from ascendbench.toolchain.accesses import DUMPING, Access, read_accesses
from ascendbench.toolchain.flags import Flags
from ascendbench.toolchain.installation import ADAPTER, COMPILER, Toolchain
from ascendbench.toolchain.sites import Origin, origin_of, with_positions
from ascendbench.toolchain.tools import libraries_for, run_tool, sandbox_for, takes_flag

_SCOPES = {"ub": "UB", "cbuf": "L1", "cc": "L0C", "ca": "L0A", "cb": "L0B"}

_OVERFLOW = re.compile(r"error: (\w+) overflow, requires (\d+) bits")
_ERROR = re.compile(r"^(loc\(.*?\)|\S+:\d+(?::\d+)?): error: (.*)((?:\n.*note: called from)*)", re.MULTILINE)
_ABORT = re.compile(
    r"LLVM ERROR: (.*)|(Assertion .* failed)|^(.*\n?UNREACHABLE executed)|what\(\): +(.*)", re.MULTILINE
)
_SUMMARY = re.compile(r"Failed to run .* pipeline|External hivmc")
_LAST_STEP = re.compile(r"External hivmc run fails")
_SECOND_TRY = "enable-auto-multi-buffer to false"
_TRIES = 3
_PYTHON = {
    "PYTHONPATH": str(paths.PACKAGE.parent),
    "OMP_NUM_THREADS": "1",
    "TORCH_DEVICE_BACKEND_AUTOLOAD": "0",
}
_SCHEDULE = (
    *("--mlir-print-ir-before=convert-hivm-to-std", "--mlir-print-ir-tree-dir=schedule"),
    *("--mlir-print-op-generic", "--mlir-print-debuginfo"),
)
# Any toolchain that works compiles this.
_PLAIN_KERNEL = """module {
  tt.func public @copy(%from: !tt.ptr<f32>, %to: !tt.ptr<f32>) attributes {noinline = false} {
    %lanes = tt.make_range {end = 64 : i32, start = 0 : i32} : tensor<64xi32>
    %0 = tt.splat %from : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
    %1 = tt.splat %to : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
    %source = tt.addptr %0, %lanes : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
    %target = tt.addptr %1, %lanes : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
    %tile = tt.load %source : tensor<64x!tt.ptr<f32>>
    tt.store %target, %tile : tensor<64x!tt.ptr<f32>>
    tt.return
  }
}
"""


class _Unexplained(Exception):
    """A tool crashed, or failed in words that we do not know."""


class PlannedBuffer(Model):
    scope: str
    # As "48000xf32".
    tile: str
    bytes: int
    # One for each copy that multi-buffering makes.
    offsets: list[int]
    origin: Origin


class Compilation(Model):
    buffers: list[PlannedBuffer] = []
    # The bytes that each overflowing scope needs.
    overflows: dict[str, int] = {}
    multibuffer_given_up: bool = False
    # By position in the TTIR.
    accesses: dict[int, Access] = {}
    # The last IR in which ops still have their names, for the cost model. See `unpacked`.
    schedule: str = ""
    error: str | None = None
    error_origin: Origin = Origin()


def compile_ttir(ttir: str, flags: Flags, toolchain: Toolchain, seconds: int) -> Compilation:
    """A tool that dies without a reason is the kernel's failure only if the kernel is proven to cause it."""
    for _ in range(_TRIES):
        try:
            return _attempt(ttir, flags, toolchain, seconds)
        except _Unexplained as failure:
            reason = str(failure)
    with suppress(_Unexplained):
        is_whole = toolchain.installation(thorough=True)
        if is_whole and not _attempt(_PLAIN_KERNEL, flags, toolchain, seconds).error:
            return Compilation(error=reason)
    raise HarnessFault(
        f"The Ascend toolchain does not work here: {reason}. `tab doctor` checks and repairs it."
    )


def compile_once(ttir: str, flags: Flags, toolchain: Toolchain, seconds: int) -> Compilation:
    """For a variant of a kernel that is known to fail: a crash needs no proof."""
    try:
        return _attempt(ttir, flags, toolchain, seconds)
    except _Unexplained as failure:
        return Compilation(error=str(failure))


def _attempt(ttir: str, flags: Flags, toolchain: Toolchain, seconds: int) -> Compilation:
    with temporary_folder() as folder:
        run = adapt(ttir, flags, toolchain, seconds, folder)
        if run.code:
            return _failure(Path(ADAPTER).name, run)
        result = _compile(flags, toolchain, seconds, folder)
        # An adapter that is no program leaves no dumps.
        result.accesses = read_accesses(folder) if toolchain.adapter else {}
        return result


def adapt(ttir: str, flags: Flags, toolchain: Toolchain, seconds: int, folder: Path) -> Ending:
    """Run the first tool. If it succeeds, the second one's input is `kernel.mlir` in the folder."""
    (folder / "kernel.ttir").write_text(with_positions(ttir), "utf-8", "replace")
    variables, sandbox = libraries_for(toolchain), sandbox_for(toolchain)
    if toolchain.adapter:
        output = (*DUMPING, "--mlir-print-debuginfo", "--mlir-disable-threading", "-o", "kernel.mlir")
        run = run_tool(
            toolchain.adapter, ["kernel.ttir", *flags.adapter, *output], folder, seconds, variables, sandbox
        )
    else:
        variables |= {"PATH": f"{toolchain.compiler.parent}:{os.defpath}", "HOME": str(folder), **_PYTHON}
        arguments = ["-m", "ascendbench.frontend.adapting", str(toolchain.packages), *flags.adapter]
        run = run_tool(Path(sys.executable), arguments, folder, seconds, variables, sandbox)
    if not run.code and (toolchain.adapter or not toolchain.own_compiler):
        linalg = (folder / "kernel.mlir").read_text("utf-8", "replace")
        (folder / "kernel.mlir").write_text(re.sub(r', mix_mode\s*=\s*"[^"]*"', "", linalg), "utf-8")
    return run


def _compile(flags: Flags, toolchain: Toolchain, seconds: int, folder: Path) -> Compilation:
    # With threads, the memory display crashes now and then.
    plan = ["--enable-memory-display=true", "--mlir-disable-threading", "--save-temps=temps", *_SCHEDULE]
    if toolchain.own_compiler:
        plan = [flag for flag in plan if takes_flag(toolchain, flag)]
    arguments = ["kernel.mlir", *flags.compiler, *plan, "-o", "kernel"]
    run = run_tool(
        toolchain.compiler, arguments, folder, seconds, libraries_for(toolchain), sandbox_for(toolchain)
    )
    # Without CANN it exits with 1, since its last step is missing. This file is that step's input.
    is_planned = (folder / "temps/module.hivm.opt.mlir").exists() or _LAST_STEP.search(run.output)
    if run.code == 0 or (run.code > 0 and is_planned and not _ends_in_overflow(run.output, toolchain)):
        return Compilation(
            buffers=_planned_buffers(folder),
            multibuffer_given_up=_SECOND_TRY in run.output,
            schedule=_packed_schedule(folder),
        )
    if run.code >= 0 and (overflows := _OVERFLOW.findall(run.output)):
        needs = {_SCOPES.get(scope, scope): -(-int(bits) // 8) for scope, bits in overflows}
        return Compilation(buffers=_planned_buffers(folder), overflows=needs)
    return _failure(Path(COMPILER).name, run)


def _ends_in_overflow(output: str, toolchain: Toolchain) -> bool:
    """Some builds plan the memory in that last step. An overflow that a second try has mended is no end."""
    return bool(toolchain.own_compiler and _OVERFLOW.search(output.rpartition(_SECOND_TRY)[2]))


def _packed_schedule(folder: Path) -> str:
    dumps = sorted(folder.glob("schedule/**/*.mlir"))
    return base64.b64encode(zlib.compress(dumps[-1].read_bytes(), 1)).decode() if dumps else ""


def unpacked(schedule: str) -> str:
    return zlib.decompress(base64.b64decode(schedule)).decode(errors="replace")


def _failure(tool: str, run: Ending) -> Compilation:
    for place, message, callers in _ERROR.findall(run.output):
        if not _SUMMARY.match(message):
            return Compilation(error=f"{tool} says: {message[:400]}", error_origin=origin_of(place + callers))
    if abort := _ABORT.search(run.output):
        reason = " ".join(next(filter(None, abort.groups()), "").split())
        return Compilation(error=f"{tool} aborts: {reason[:400]}")
    if run.code < 0:
        raise _Unexplained(f"{tool} crashes ({signal.strsignal(-run.code)})")
    raise _Unexplained(f"{tool} fails: {run.last_words()[:400] or 'no message'}")


def _planned_buffers(folder: Path) -> list[PlannedBuffer]:
    buffers = []
    for path in sorted(folder.glob("memory_info_*.json")):
        try:
            for record in json.loads(path.read_bytes())["Record"]:
                # A buffer is listed once for each of its copies.
                entries = {entry["buffer"]: entry for entry in record["memory_info_array"]}
                buffers += [_planned(record["scope"], entry) for entry in entries.values()]
        except (ValueError, LookupError, TypeError) as error:
            raise HarnessFault(f"Cannot read the Ascend compiler's {path.name}: {error!r:.200}") from error
    return buffers


def _planned(scope: str, entry: dict) -> PlannedBuffer:
    tile = re.search(r"memref<([^,>]*)", entry["buffer"])
    return PlannedBuffer(
        scope=_SCOPES.get(scope, scope),
        tile=tile[1] if tile else "",
        bytes=entry["extent"] // 8,
        offsets=entry["offset"],
        origin=origin_of(entry["source_location"]),
    )

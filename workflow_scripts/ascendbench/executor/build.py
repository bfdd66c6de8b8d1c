"""Builds C with the system's compiler, and caches the libraries by content."""

from __future__ import annotations

import ctypes
import functools
import os
import platform
import re
import shlex
import shutil
from contextlib import suppress
from pathlib import Path

from ascendbench.common.files import digest
from ascendbench.errors import HarnessFault
from ascendbench.processes.programs import run_program
from ascendbench.processes.scratch import temporary_folder
from ascendbench.store.entries import Shelf

NATIVE = Path(__file__).parent / "native"
BUILD_SECONDS = 300
_X86 = platform.machine() == "x86_64"
# Wrapping integers and no fused multiply-add: results must not depend on the compiler's choices.
_FLAGS = [
    *("-shared", "-fPIC", "-pipe", "-w", "-fwrapv", "-fno-strict-aliasing"),
    *("-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"),
    *(("-march=native", "-mprefer-vector-width=512") if _X86 else ()),
]
# A fortified `longjmp` refuses to leave the stack of a program that waits at barriers.
_RUNTIME_FLAGS = ["-O3", "-U_FORTIFY_SOURCE", "-fopenmp-simd", "-lm"]
# A kernel is built once and run briefly, so it gets the least optimisation that still vectorises.
_KERNEL_FLAGS = ["-O1", "-ftree-vectorize", "--param=vect-epilogues-nomask=0", "-nostdlib", "-lgcc"]
_LIBRARIES = Shelf("native")


def compiler() -> list[str]:
    """The command in `CC`, or else the first of gcc, clang and cc that is on the path."""
    try:
        named = shlex.split(os.environ.get("CC", ""))
    except ValueError as error:
        raise HarnessFault(f"The CC variable is no command line: {error}.") from None
    commands = [named] if named else [["gcc"], ["clang"], ["cc"]]
    for program, *options in commands:
        if path := shutil.which(program):
            return [path, *options]
    raise HarnessFault("No C compiler was found. Install gcc or clang, or name one in the CC variable.")


@functools.cache
def _platform_key() -> str:
    """Machines may share a cache, and code built for one processor can crash another."""
    features = re.search(r"^(flags|Features).*", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    program = Path(compiler()[0]).resolve()
    headers = (path.read_bytes() for path in sorted(NATIVE.glob("*.h")))
    return digest(features[0] if features else "", *compiler(), str(program.stat().st_size), *headers)


def _built(source: str, flags: list[str], mode: int) -> ctypes.CDLL:
    key = digest(_platform_key(), source, *_FLAGS, *flags)
    # Loading a truncated library kills the process, and `get` checks that the entry is whole.
    if _LIBRARIES.get(key):
        with suppress(OSError):  # It was evicted this moment, or the cache's disk allows no programs.
            return ctypes.CDLL(str(_LIBRARIES.path(key)), mode)
    with temporary_folder() as folder:
        (folder / "source.c").write_text(source, "utf-8")
        command = [*compiler(), *_FLAGS, "-I", str(NATIVE), "source.c", "-o", key, *flags]
        ending = run_program(command, seconds=BUILD_SECONDS, folder=folder, kept=False)
        if ending.timed_out:
            raise HarnessFault(f"The C compiler needed more than {BUILD_SECONDS} s for a kernel.")
        if ending.code:
            raise HarnessFault(
                f"The C compiler failed on the executor's code: {ending.output.strip()[-600:]}"
            )
        _LIBRARIES.put(key, (folder / key).read_bytes())
        with suppress(OSError):
            return ctypes.CDLL(str(folder / key), mode)
    try:
        return ctypes.CDLL(str(_LIBRARIES.path(key)), mode)
    except OSError as error:
        raise HarnessFault(
            f"Cannot load {error}. Point TAB_CACHE or TMPDIR at a folder that allows programs."
        ) from error


@functools.cache
def runtime() -> ctypes.CDLL:
    source = "".join(path.read_text() for path in sorted(NATIVE.glob("*.c")))
    library = _built(source, _RUNTIME_FLAGS, ctypes.RTLD_GLOBAL)
    library.tab_run.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64]
    return library


def build_library(source: str) -> ctypes.CDLL:
    """Other code that reads the executor's structures."""
    return _built(source, ["-O2", "-lm"], ctypes.RTLD_LOCAL)


def build_kernel(source: str) -> ctypes.CDLL:
    runtime()
    return _built(source, _KERNEL_FLAGS, ctypes.RTLD_LOCAL)

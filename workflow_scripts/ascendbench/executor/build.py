"""Builds C with the system's compiler, and caches the libraries by content."""

from __future__ import annotations

import ctypes
import functools
import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from ascendbench.common.files import digest, replacing
from ascendbench.errors import HarnessFault
from ascendbench.paths import cache_dir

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
_SEAL_BYTES = 32


def compiler() -> list[str]:
    """The command in `CC`, or else the first of gcc, clang and cc that is on the path."""
    for command in (shlex.split(os.environ["CC"]),) if os.environ.get("CC") else (["gcc"], ["clang"], ["cc"]):
        if path := shutil.which(command[0]):
            return [path, *command[1:]]
    raise HarnessFault("No C compiler was found. Install gcc or clang, or name one in the CC variable.")


@functools.cache
def _platform_key() -> str:
    """Machines may share a cache, and code built for one processor can crash another."""
    features = re.search(r"^(flags|Features).*", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    program = Path(compiler()[0]).resolve()
    headers = (path.read_bytes() for path in sorted(NATIVE.glob("*.h")))
    return digest(features[0] if features else "", *compiler(), str(program.stat().st_size), *headers)


def _is_whole(library: Path) -> bool:
    """Loading a truncated library kills the process, so each ends in the hash of the rest."""
    try:
        content = library.read_bytes()
    except OSError:
        return False
    return hashlib.sha256(content[:-_SEAL_BYTES]).digest() == content[-_SEAL_BYTES:]


def _build(source: str, flags: list[str]) -> Path:
    library = cache_dir("native", digest(_platform_key(), source, *_FLAGS, *flags) + ".so")
    if _is_whole(library):
        return library
    with replacing(library) as scratch:
        command = [*compiler(), *_FLAGS, "-I", str(NATIVE), "-x", "c", "-", "-o", str(scratch), *flags]
        try:
            done = subprocess.run(
                command, input=source, capture_output=True, text=True, timeout=BUILD_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise HarnessFault(f"The C compiler needed more than {BUILD_SECONDS} s for a kernel.") from None
        if done.returncode:
            raise HarnessFault(f"The C compiler failed on the executor's code: {done.stderr.strip()[-600:]}")
        content = scratch.read_bytes()
        scratch.write_bytes(content + hashlib.sha256(content).digest())
    return library


def _load(library: Path, mode: int) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(library), mode)
    except OSError as error:
        raise HarnessFault(
            f"Cannot load {error}. Point TAB_CACHE at a folder that allows programs."
        ) from error


@functools.cache
def runtime() -> ctypes.CDLL:
    source = "".join(path.read_text() for path in sorted(NATIVE.glob("*.c")))
    library = _load(_build(source, _RUNTIME_FLAGS), ctypes.RTLD_GLOBAL)
    library.tab_run.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64]
    return library


def build_kernel(source: str) -> ctypes.CDLL:
    runtime()
    return _load(_build(source, _KERNEL_FLAGS), ctypes.RTLD_LOCAL)

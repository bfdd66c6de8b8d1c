"""The few Linux calls that the sandbox needs and Python does not wrap."""

from __future__ import annotations

import ctypes
import os
import struct
from pathlib import Path

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 36, 38
_CAPABILITY_VERSION_3 = 0x20080522
# Among the fields that `_status_fields` gives.
_PARENT, _ENVIRONMENT_START, _ENVIRONMENT_END = 1, 47, 48
_libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: int | bytes | None) -> int:
    """Call a function of the C library, and raise OSError if it fails."""
    # Variadic functions read whole registers, and ctypes would fill only half of one.
    widened = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(_libc, function)(*widened)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{function}: {os.strerror(code)}")
    return result


def die_with(parent: int, signal_number: int) -> None:
    call("prctl", _PR_SET_PDEATHSIG, int(signal_number), 0, 0, 0)
    if os.getppid() != parent:  # It died before the request was made.
        os._exit(1)


def adopt_orphans() -> None:
    call("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def drop_privileges() -> None:
    """Give up every capability for good, so that root's child has no more power than a user's."""
    call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))


def _status_fields(process: int | str) -> list[bytes]:
    """Those after the program's name, which may hold any character."""
    return Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2].split()


def parent_of(process: int) -> int:
    return int(_status_fields(process)[_PARENT])


def erase_environment() -> None:
    """Unset every variable, and zero the block that the process started with, which /proc shows."""
    os.environ.clear()
    call("clearenv")
    fields = _status_fields("self")
    start, end = int(fields[_ENVIRONMENT_START]), int(fields[_ENVIRONMENT_END])
    ctypes.memset(start, 0, end - start)

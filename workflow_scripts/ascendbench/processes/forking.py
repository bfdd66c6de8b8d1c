"""Runs trusted code in a forked child, so that a hang or a crash in it spares the caller."""

from __future__ import annotations

import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import NoReturn, TypeVar

from ascendbench.errors import HarnessFault
from ascendbench.processes import linux

T = TypeVar("T")


class ChildTimeout(HarnessFault):
    """The forked call ran out of time. A fault of ours, unless the caller knows whom to blame."""


class ChildCrash(HarnessFault):
    """The forked call ended without a result. A fault of ours, unless the caller knows whom to blame."""


def call_forked(function: Callable[[], T], *, seconds: float, stop: int = signal.SIGKILL) -> T:
    """Return `function()` from a forked child, or raise what it raised. It pickles: trusted code only.

    The child gets the signal `stop` when its time is up, or when the caller is interrupted or dies.
    """
    parent = os.getpid()
    receiver, sender = Pipe(duplex=False)
    with receiver:
        with sender:
            child = fork()
            if child == 0:
                _answer(function, sender, parent, stop)
        reply = None
        try:
            if not receiver.poll(seconds):
                raise ChildTimeout(f"The work did not end within {seconds:g} s.")
            with suppress(EOFError, OSError):
                reply = receiver.recv_bytes()
        finally:
            status = _end(child, stop)
    if reply is None:
        raise ChildCrash(f"The worker process {describe_exit(status)}.")
    value, error, frames = pickle.loads(reply)
    if error is not None:
        raise error from RuntimeError(f"in the forked child:\n{frames}")
    return value


def fork() -> int:
    flush_streams()  # Or both processes would write what is buffered.
    try:
        return os.fork()
    except OSError as error:
        raise HarnessFault(f"Cannot start a process: {error.strerror}.") from error


def flush_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()


def describe_exit(status: int) -> str:
    code = os.waitstatus_to_exitcode(status)
    if code >= 0:
        return f"exited with status {code}"
    return f"was ended by signal {-code} ({signal.strsignal(-code)})"


def _answer(function: Callable[[], object], sender: Connection, parent: int, stop: int) -> NoReturn:
    try:
        try:
            os.setsid()  # A group of its own, so that what it starts (a C compiler) can be ended with it.
            linux.die_with(parent, stop)
            reply = pickle.dumps((function(), None, ""))
        except BaseException as error:
            reply = pickle.dumps((None, _portable(error), traceback.format_exc()))
        flush_streams()
        sender.send_bytes(reply)
        os._exit(0)
    finally:
        os._exit(1)


def _portable(error: BaseException) -> BaseException:
    """Exceptions with unusual constructors do not survive pickling; their text does."""
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(f"{type(error).__name__}: {error}")
    return error


def _end(child: int, stop: int) -> int:
    os.kill(child, stop)
    os.kill(child, signal.SIGCONT)  # A stopped process would never handle it.
    # Until it is reaped, its id cannot pass to another process group.
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
    with suppress(ProcessLookupError):
        os.killpg(child, signal.SIGKILL)
    return os.waitpid(child, 0)[1]

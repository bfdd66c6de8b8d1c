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
from ascendbench.processes.ending import describe_exit, end
from ascendbench.processes.keeper import become_kept

T = TypeVar("T")
# poll(2) takes milliseconds in 32 bits. A longer limit is none.
_LONGEST_POLL_SECONDS = 2e6


class ChildTimeout(HarnessFault):
    """The forked call ran out of time. A fault of ours, unless the caller knows whom to blame."""


class ChildCrash(HarnessFault):
    """The forked call ended without a result. A fault of ours, unless the caller knows whom to blame."""


def call_forked(
    function: Callable[[], T], *, seconds: float, stop: int = signal.SIGKILL, kept: bool = False
) -> T:
    """Return `function()` from a forked child, or raise what it raised. It pickles: trusted code only.

    The child gets the signal `stop` when its time is up, or when the caller is interrupted or dies. With
    `kept` it runs under a keeper instead, and no process or temporary folder of it is left in those cases.
    """
    parent = os.getpid()
    stop = signal.SIGTERM if kept else stop
    receiver, sender = Pipe(duplex=False)
    with receiver:
        with sender:
            child = fork()
            if child == 0:
                _answer(function, sender, parent, stop, kept)
        reply = None
        try:
            if not receiver.poll(seconds if seconds < _LONGEST_POLL_SECONDS else None):
                raise ChildTimeout(f"The work did not end within {seconds:g} s.")
            with suppress(EOFError, OSError):
                reply = receiver.recv_bytes()
        finally:
            code = end(child, stop).code
    if reply is None:
        raise ChildCrash(f"The worker process {describe_exit(code)}.")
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


def _answer(
    function: Callable[[], object], sender: Connection, parent: int, stop: int, kept: bool
) -> NoReturn:
    try:
        try:
            os.setsid()  # A group of its own, so that what it starts (a C compiler) can be ended with it.
            if kept:
                become_kept(parent)
            else:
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

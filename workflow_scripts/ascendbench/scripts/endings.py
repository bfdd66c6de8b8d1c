"""Journals a fault of ours that ends the script, a thread or a test, where it would look like the user's."""

from __future__ import annotations

import os
import sys
import threading
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from ascendbench.errors import HarnessFault, NotComputed, OutOfReach
from ascendbench.scripts.report import JournalEntry

E = TypeVar("E", bound=BaseException)
# In the RuntimeError of torch's allocator.
_NO_MEMORY = "can't allocate memory"


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, then those that led to it."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def cause_of_type(error: BaseException | None, wanted: type[E]) -> E | None:
    return next((cause for cause in causes(error) if isinstance(cause, wanted)), None)


def fault_behind(error: BaseException | None) -> HarnessFault | None:
    for cause in causes(error):
        if isinstance(cause, HarnessFault):
            return cause
        if isinstance(cause, MemoryError) or _NO_MEMORY in str(cause):
            return OutOfReach("It needs more memory than this machine has. --check --no-run needs little.")
    return None


def note_fault(error: BaseException | None, journal: Path) -> None:
    if fault := fault_behind(error):
        JournalEntry(fault=str(fault)).append_to(journal)


def watch(journal: Path, runner_pid: int) -> None:
    show, show_for_thread, add_error = sys.excepthook, threading.excepthook, unittest.TestResult.addError

    def script_ended(kind: Any, error: BaseException, trace: Any) -> None:
        if isinstance(error, NotComputed):
            is_script = os.getppid() == runner_pid
            JournalEntry(unchecked=str(error), is_stop_of_script=is_script).append_to(journal)
        else:
            note_fault(error, journal)
            show(kind, error, trace)

    def thread_ended(ending: Any) -> None:
        if isinstance(ending.exc_value, NotComputed):
            JournalEntry(unchecked=str(ending.exc_value)).append_to(journal)
        else:
            note_fault(ending.exc_value, journal)
            show_for_thread(ending)

    def test_ended(result: unittest.TestResult, test: Any, info: Any) -> None:
        if isinstance(info[1], NotComputed):
            JournalEntry(unchecked=str(info[1])).append_to(journal)
            result.skipped.append((test, str(info[1])))
        else:
            note_fault(info[1], journal)
            add_error(result, test, info)

    sys.excepthook, threading.excepthook = script_ended, thread_ended
    unittest.TestResult.addError = test_ended  # type: ignore[method-assign, assignment]

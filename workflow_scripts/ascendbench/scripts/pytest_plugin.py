"""Under `tab exec`, pytest loads this. It keeps what we lack from failing a project's tests."""

from __future__ import annotations

import runpy
import sys
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from ascendbench.common.patching import patched
from ascendbench.errors import NotComputed, OutOfReach
from ascendbench.scripts import running_test
from ascendbench.scripts.beginning import begin
from ascendbench.scripts.endings import cause_of_type, causes, fault_behind, note_fault
from ascendbench.scripts.report import JournalEntry, script_settings
from ascendbench.stand_ins import finders

Report = pytest.TestReport | pytest.CollectReport
_SETTINGS = script_settings()
_PROJECT = _SETTINGS.policy().project

begin()
finders.keep_first()
running_test.is_under_pytest = True


class ScriptFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield ScriptTest.from_parent(self, name="__main__")


class ScriptTest(pytest.Item):
    """Runs its file as `python FILE` would."""

    def runtest(self) -> None:
        with patched(sys, argv=[str(self.path)], path=[str(self.path.parent), *sys.path]):
            try:
                runpy.run_path(str(self.path), run_name="__main__")
            except SystemExit as ending:
                if ending.code:
                    raise

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        """The long form prints the tensors of every frame, which can take minutes."""
        excinfo.traceback = excinfo.traceback.cut(path=self.path)
        return super().repr_failure(excinfo, "short")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.nodeid


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests() -> Generator[None, Any, Any]:
    try:
        return (yield)
    except Exception as error:
        note_fault(error, _SETTINGS.journal)
        raise


def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if any(_PROJECT.matches(module_path.resolve(), pattern) for pattern in _PROJECT.config.tests.scripts):
        return ScriptFile.from_parent(parent, path=module_path)
    return None


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    report = yield
    if report.failed and (info := getattr(report, "call", None)) and info.excinfo:
        _judge_failure(report, info.excinfo.value, collector.path, 1)
    return report


def pytest_runtest_logstart() -> None:
    running_test.unchecked.clear()
    running_test.excused.clear()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call() -> Generator[None, Any, Any]:
    if (limit := _PROJECT.config.tests.max_tensor_mib) is None:
        return (yield)
    from ascendbench.stand_ins.sizes import SizeLimit  # It imports torch, which other suites may not need.

    with SizeLimit(limit):
        return (yield)


# It must be the outermost, since pytest's own wrapper for unittest puts the error into `call`.
@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
    report = yield
    line = (item.location[1] or 0) + 1
    if report.failed and call.excinfo:
        _judge_failure(report, call.excinfo.value, item.path, line)
    elif report.passed and call.when == "call" and running_test.unchecked:
        _skip(report, item.path, line, running_test.unchecked[0])
    return report


def _judge_failure(report: Report, error: BaseException, path: Path, line: int) -> None:
    stopped_by = (getattr(cause, "finding", None) for cause in causes(error))
    excused = next((finding for finding in stopped_by if finding in running_test.excused), None)
    if isinstance(lack := fault_behind(error), OutOfReach):
        _skip(report, path, line, str(lack))
    elif stop := cause_of_type(error, NotComputed):
        JournalEntry(unchecked=str(stop)).append_to(_SETTINGS.journal)
        _skip(report, path, line, str(stop))
    elif excused and isinstance(report, pytest.TestReport):
        report.outcome = "skipped"
        report.wasxfail = f"a known {excused.kind} stops it at {excused.file}:{excused.line}"
    else:
        note_fault(error, _SETTINGS.journal)


def _skip(report: Report, path: Path, line: int, reason: str) -> None:
    report.outcome = "skipped"
    report.longrepr = str(path), line, f"Skipped: {reason}"

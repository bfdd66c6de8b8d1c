"""1 says that a port is rejected, and 0 that it passed. No other ending may use them."""

import pytest
from click.testing import CliRunner

from ascendbench.cli import main
from ascendbench.corpus import listing
from ascendbench.submissions.archive import package
from ascendbench.submissions.configured import EXAMPLES


@pytest.mark.parametrize(
    ("error", "code", "start"),
    [
        (KeyboardInterrupt(), 130, "Interrupted."),
        (PermissionError(13, "Permission denied", "tasks"), 2, "error: [Errno 13] Permission denied"),
        (ZeroDivisionError(), 2, "Traceback"),
    ],
)
def test_an_interruption_or_a_fault_is_no_rejection(monkeypatch, error, code, start):
    def fail(task_ids):
        raise error

    monkeypatch.setattr(listing, "entries", fail)
    result = CliRunner().invoke(main, ["list"])
    assert result.exit_code == code and result.output.strip().startswith(start)


@pytest.mark.parametrize(
    ("option", "message"),
    [("--tasks=L2_04", "holds no port of L2_04_silu_and_mul"), ("--out=entry.zip", "would be lost")],
)
def test_a_suite_refuses_to_grade_nothing_or_to_overwrite_its_archive(tmp_path, monkeypatch, option, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TAB_CACHE", str(tmp_path / "cache"))
    package(EXAMPLES / "L1_12_rms_norm", tmp_path / "entry.zip")
    result = CliRunner().invoke(main, ["run-suite", "--solutions-root=entry.zip", "--workdir=.", option])
    assert result.exit_code == 2 and message in result.output

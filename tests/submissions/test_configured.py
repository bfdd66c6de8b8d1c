from pathlib import Path

import pytest

from ascendbench.errors import TabError
from ascendbench.submissions.archive import package
from ascendbench.submissions.configured import EXAMPLES, Submission

NORM = "L1_12_rms_norm"


def test_an_archive_is_read_where_it_lies(tmp_path, monkeypatch):
    monkeypatch.setenv("TAB_CACHE", str(tmp_path / "cache"))
    package(EXAMPLES / NORM, archive := tmp_path / "entry.zip")
    submission = Submission.open(archive)
    assert submission.text(submission.ports[NORM].path) == (EXAMPLES / NORM / "solution.py").read_text()
    assert list(tmp_path.iterdir()) == [archive]


def test_a_port_that_cannot_be_read_is_named(monkeypatch):
    def refuse(path, *_):
        raise PermissionError(13, "Permission denied", str(path))

    with monkeypatch.context() as patch, pytest.raises(TabError, match=r"solution\.py: Permission denied"):
        patch.setattr(Path, "open", refuse)
        Submission.open(EXAMPLES)

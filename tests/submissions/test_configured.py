from pathlib import Path

import pytest

from ascendbench.errors import TabError
from ascendbench.submissions.archive import package
from ascendbench.submissions.configured import EXAMPLES, Submission

NORM = "L1_12_rms_norm"


def test_a_damaged_copy_of_an_archive_in_the_cache_is_unpacked_again(tmp_path, monkeypatch):
    monkeypatch.setenv("TAB_CACHE", str(tmp_path / "cache"))
    package(EXAMPLES / NORM, archive := tmp_path / "entry.zip")
    cached = Submission.open(archive).ports[NORM].path
    source = cached.read_bytes()
    cached.write_text("damage")
    assert Submission.open(archive).ports[NORM].path.read_bytes() == source


def test_a_port_that_cannot_be_read_is_named(monkeypatch):
    def refuse(path, *_):
        raise PermissionError(13, "Permission denied", str(path))

    with monkeypatch.context() as patch, pytest.raises(TabError, match=r"solution\.py: Permission denied"):
        patch.setattr(Path, "open", refuse)
        Submission.open(EXAMPLES)

import json
import os
from pathlib import Path

import pytest

from ascendbench.common.files import digest, write_atomic, write_json
from ascendbench.errors import HarnessFault


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomic(pipe, "text")
        assert pipe.is_fifo() and reader.read() == b"text"


def test_a_folder_for_a_file_is_one_message(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(HarnessFault, match="Cannot write"):
        write_atomic(Path("."), "text")
    assert not list(tmp_path.iterdir())


def test_a_name_that_is_not_utf8_can_be_stored_and_hashed(tmp_path):
    name = "端口".encode("gbk").decode(errors="surrogateescape")
    write_json(tmp_path / "state.json", name)
    assert json.loads((tmp_path / "state.json").read_text("utf-8")) == name
    assert digest(name) != digest(name[:-1])

import pytest
from click.testing import CliRunner

from ascendbench import paths
from ascendbench.cli import main

SOURCE = "import triton\n# 中文注释\n@triton.jit\ndef kernel(): pass\ndef npu_triton_impl(inputs): pass\n"


@pytest.fixture(autouse=True)
def two_tasks(tmp_path_factory, monkeypatch):
    tasks = tmp_path_factory.mktemp("tasks")
    for task_id in ("L1_12_rms_norm", "L2_04_silu_and_mul"):
        (tasks / task_id).mkdir()
        (tasks / task_id / "task.yaml").touch()
    monkeypatch.setattr(paths, "TASKS", tasks)


@pytest.fixture
def make_ports(tmp_path):
    def make(*folders, root="我的 ports", source=SOURCE):
        for folder in folders:
            (tmp_path / root / folder).mkdir(parents=True, exist_ok=True)
            (tmp_path / root / folder / "solution.py").write_text(source, encoding="utf-8")
        return tmp_path / root

    return make


@pytest.fixture
def tab():
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)

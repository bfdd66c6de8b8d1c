"""With full isolation required, Huawei's tools run inside the sandbox."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from caches import installed_toolchain
from ports import assert_passes, example, grade, rejection

from ascendbench import paths
from ascendbench.grading.session import Grader
from ascendbench.integrity import confinement
from ascendbench.processes.programs import run_program
from ascendbench.settings import load_settings
from ascendbench.toolchain import tools

pytestmark = pytest.mark.slow


def confined(folder, code):
    """Python stands in for a tool that a stranger's TTIR has taken over."""
    assert confinement.probe().level == "full"
    start = tools.sandbox_for(replace(installed_toolchain(), is_confined=True))
    python = os.path.realpath(sys.executable)
    start[-1] += os.pathsep + python
    folder.mkdir()
    return tools.run_tool(Path(python), ["-I", "-S", "-c", code], folder, 60, sandbox=start)


def test_a_tool_writes_to_its_folder(tmp_path):
    assert confined(tmp_path / "work", "open('made', 'w').write('x')").code == 0
    assert (tmp_path / "work/made").read_text() == "x"


@pytest.mark.parametrize(
    "code",
    [
        "open('../secret').read()",
        "open('../other', 'w')",
        f"open('{paths.TASKS}/L1_12_rms_norm/task.py')",
        "import os; open(f'/proc/{os.getppid()}/environ')",
        "import socket; socket.socket()",
        "import os; os.fork()",
        "import os; os.kill(os.getppid(), 0)",
    ],
)
def test_a_tool_reaches_nothing_else(tmp_path, code):
    (tmp_path / "secret").write_text("x")
    ending = confined(tmp_path / "work", code)
    assert ending.code == 1 and "Error: [Errno" in ending.last_words()


@pytest.mark.parametrize("own", [None, "3.2.2"])
def test_a_grade_is_the_same_and_no_tool_runs_outside(own, installation, empty_cache, monkeypatch, tmp_path):
    def noted(command, **options):
        if any(str(part).startswith("kernel.") or "adapting" in str(part) for part in command):
            with (tmp_path / "runs").open("a") as runs:
                print("confined_tool" in " ".join(map(str, command)), file=runs)
        return run_program(command, **options)

    monkeypatch.setattr(tools, "run_program", noted)
    chosen = {"require_full_isolation": True, "toolchain": {"path": own and installation(own)}}
    with Grader(load_settings(overrides=chosen)) as grader:
        assert_passes(grade(grader, "L1_12", example("L1_12"), "narrow", **chosen))
        large = example("L1_12", ("BLOCK=block", "BLOCK=1 << 16"))
        assert rejection(grade(grader, "L1_12", large, "narrow", **chosen), "buffer_overflow")
    assert set((tmp_path / "runs").read_text().split()) == {"True"}

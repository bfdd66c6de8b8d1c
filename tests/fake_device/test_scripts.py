from pathlib import Path

import pytest
from checked_scripts import tab_exec

pytestmark = pytest.mark.slow

SCRIPTS = Path(__file__).parent / "scripts"
FOR_EITHER = ["on_either_card.py", "under_autocast.py"]
SUITES = {"ascend": [*FOR_EITHER, "on_an_npu.py"], "gpu": FOR_EITHER}
OVERRUN_IN_A_GRAPH = """import torch, torch_npu, triton, triton.language as tl
@triton.jit
def fill(out):
    tl.store(out + tl.program_id(0), 1.0)
out, graph = torch.zeros(4).npu(), torch.npu.NPUGraph()
with torch.npu.graph(graph):
    fill[(4,)](out)
    fill[(5,)](out)
print("captured")
graph.replay()
"""


@pytest.mark.parametrize("dialect", SUITES)
def test_the_card_behaves_as_a_real_one(tmp_path, dialect):
    suites = [SCRIPTS / name for name in SUITES[dialect]]
    done, report = tab_exec(tmp_path, "--dialect", dialect, "-m", "pytest", "-q", "--noconftest", *suites)
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout + done.stderr
    # Two launches in a graph, replayed twice, in two modes.
    assert [launch["kernel"] for launch in report["launches"]].count("scale") == 8


def test_a_replayed_launch_is_checked(tmp_path):
    (tmp_path / "script.py").write_text(OVERRUN_IN_A_GRAPH)
    done, report = tab_exec(tmp_path, "script.py")
    assert (done.returncode, done.stdout) == (1, "captured\n")
    assert [(finding["kind"], finding["line"]) for finding in report["findings"]] == [("out_of_bounds", 4)]

import pytest

from ascendbench.errors import TabError
from ascendbench.manifest import write_fresh_manifest
from ascendbench.submissions.layout import SolutionFile, find_solutions


def test_a_suite_lists_its_ports_and_ignores_other_folders(make_ports):
    root = make_ports("L2_04_silu_and_mul/b", "L2_04_silu_and_mul/a", "l1_12", "l1_12/.ipynb_checkpoints")
    (root / "notes").mkdir()
    assert find_solutions(root) == [
        SolutionFile("L1_12_rms_norm", None, root / "l1_12/solution.py"),
        SolutionFile("L2_04_silu_and_mul", "a", root / "L2_04_silu_and_mul/a/solution.py"),
        SolutionFile("L2_04_silu_and_mul", "b", root / "L2_04_silu_and_mul/b/solution.py"),
    ]


def test_a_lone_port_takes_its_task_from_the_caller_the_manifest_or_its_name(make_ports):
    port = make_ports(".", root="L1_12_rms_norm")
    assert find_solutions(port)[0].task_id == "L1_12_rms_norm"
    write_fresh_manifest(port, "L2_04")
    assert find_solutions(port)[0].task_id == "L2_04_silu_and_mul"
    assert find_solutions(port, "L1")[0].task_id == "L1_12_rms_norm"


@pytest.mark.parametrize(
    ("folders", "words"),
    [
        ([], "does not exist"),
        (["."], "no manifest.yaml"),
        (["L1_12_rmsnorm"], "nearest is L1_12_rms_norm"),
        (["L1_12", "L1_12_rms_norm"], "both name"),
        (["L1_12", "L1_12/a"], "both a solution.py and samples"),
        (["L1_12/solution.py"], "a file is needed"),
        (["L1_12/a\nb"], "cannot name a sample"),
        (["L1_12/too/deep"], "holds no solution.py"),
    ],
)
def test_a_wrong_layout_gets_one_message(make_ports, folders, words):
    with pytest.raises(TabError, match=words):
        find_solutions(make_ports(*folders))


def test_a_misnamed_solution_is_not_passed_over(make_ports):
    root = make_ports("L1_12", "L2_04")
    (root / "L2_04/solution.py").rename(root / "L2_04/Solution.py.txt")
    with pytest.raises(TabError, match="should be named"):
        find_solutions(root)

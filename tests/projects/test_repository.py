"""`tab exec` in a repository of the user's, as its CI would run it."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from checked_scripts import tab_exec
from click.testing import CliRunner
from ports import example, grade, rejection

from ascendbench.cli import main

pytestmark = pytest.mark.slow

KERNELS = "src/shop/kernels.py"
SCRIPT = """import torch, torch_npu
from shop.kernels import lengths
assert lengths(torch.tensor([2, 5, 9]).npu()).tolist() == [2, 3, 4]
"""


@pytest.fixture
def shop(tmp_path):
    return shutil.copytree(Path(__file__).parent / "shop", tmp_path / "a shop")


def run_tests(folder, *options, chosen=""):
    """Also gives the words of each test's outcome."""
    done, report = tab_exec(folder, *options, "-m", "pytest", "checks", "--junitxml=tests.xml", "-k", chosen)
    outcomes = {
        case.get("name"): " ".join(f"{part.tag} {part.get('message')} {part.text}" for part in case)
        for case in ElementTree.parse(folder / "tests.xml").iter("testcase")
    }
    return done, report, outcomes


def places(findings):
    return [(finding["kind"], finding["path"], finding["line"]) for finding in findings]


def test_a_projects_tests_run_on_stand_ins(shop):
    done, report, outcomes = run_tests(shop, "--sarif", "found.sarif")
    assert (done.returncode, report["faults"]) == (1, [])
    assert [name for name, words in outcomes.items() if not words] == [
        "test_a_waived_lane_is_poison",
        "test_stand_ins",
        "__main__",
    ]
    reasons = {
        "test_native_operator": "native operator torch.ops.shop.fused",
        "test_operator_of_torch_npu": "npu_moe_init_routing",
        "test_absent_package": "package an_absent_server, which is not installed",
        "test_absent_base_class": "package an_absent_server",
        "test_absent_fixture": "package an_absent_client",
        "test_too_large": "a tensor of 128 MiB",
        "test_past_all_memory": "more memory than this machine has",
        "checks.check_native": "module shop._native",
    }
    for name, reason in reasons.items():
        assert outcomes[name].startswith("skipped") and reason in outcomes[name], name
    assert outcomes["test_mistake"].startswith("failure ZeroDivisionError")
    assert places(report["findings"]) == [("out_of_bounds", KERNELS, 9), ("compile_error", KERNELS, 22)]
    assert [(found["line"], found["reason"]) for found in report["excused"]] == [
        (17, "the last lane is dropped")
    ]
    assert f"error: {KERNELS}:9: load reads ends[-1]" in done.stderr
    assert len(json.loads((shop / "found.sarif").read_text())["runs"][0]["results"]) == 3


def test_only_new_findings_fail_after_a_baseline(shop):
    done, _, outcomes = run_tests(
        shop, "--check", "--write-baseline", "known.json", chosen="lengths or broken"
    )
    assert done.returncode == 0 and "Wrote 2 known findings" in done.stderr
    assert not outcomes["test_lengths"] and "a known compile_error stops it" in outcomes["test_broken"]

    source = "# Lines move.\n\n" + (shop / KERNELS).read_text()
    (shop / KERNELS).write_text(source)
    done, report, _ = run_tests(shop, "--check", "--baseline", "known.json", chosen="lengths or broken")
    assert (done.returncode, report["findings"]) == (0, [])
    assert [finding["line"] for finding in report["excused"]] == [11, 24]

    (shop / KERNELS).write_text(source.replace("tl.store(out + row,", "tl.store(out + row + 1,"))
    (shop / "script.py").write_text(SCRIPT)
    done, report = tab_exec(shop, "--baseline", "known.json", "script.py")
    assert (done.returncode, places(report["findings"])) == (1, [("out_of_bounds", KERNELS, 12)])


def test_what_skips_a_test_is_a_named_fault_in_a_script(shop):
    (shop / "script.py").write_text("import shop\nshop.opened()")
    (shop / "known.json").write_text(kept := '{"known_findings": []}')
    done, report = tab_exec(shop, "--write-baseline", "known.json", "script.py")
    assert done.returncode == 2 and "an_absent_server" in report["faults"][0]
    assert (shop / "known.json").read_text() == kept


def test_a_conftest_that_needs_a_card_is_a_named_fault(shop):
    (shop / "conftest.py").write_text("import torch\ntorch.ops.npu.warm_up()")
    (shop / "pyproject.toml").write_text("")
    done, report = tab_exec(shop, "-m", "pytest")
    assert done.returncode == 2 and "torch.ops.npu.warm_up" in report["faults"][0]


def test_an_interrupted_run_keeps_the_baseline(shop):
    (shop / "script.py").write_text(SCRIPT + "raise SystemExit(2)")
    (shop / "known.json").write_text(kept := '{"known_findings": []}')
    done, report = tab_exec(shop, "--write-baseline", "known.json", "script.py")
    assert report["excused"] and "known.json is not written" in done.stderr
    assert (shop / "known.json").read_text() == kept


def test_no_setting_or_comment_softens_a_verdict(shop, grader, monkeypatch):
    (shop / "pyproject.toml").write_text('[tool.ascendbench]\nseverity.out_of_bounds = "off"')
    monkeypatch.chdir(shop)
    stray = "tl.load(weight_ptr - 1)  # ascendbench: ignore[out_of_bounds]"
    source = example("L1_12", ("squares += x * x", f"squares += x * x + tl.where(row < 0, {stray}\n, 0.0)"))
    rejection(grade(grader, "L1_12", source, "narrow"), "out_of_bounds")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--baseline", "absent.json"], "Make one with --write-baseline"),
        (["--baseline", "pyproject.toml"], "not valid JSON"),
        (["--write-baseline", "pyproject.toml"], "a file that is no baseline"),
        (["--sarif", "a.json", "--report", "a.json"], "would overwrite the file of --report"),
        (["--baseline", "a.json", "--sarif", "a.json"], "would overwrite the baseline"),
        (["--preset", "fast"], "no preset"),
        (["--no-run"], "goes with --check"),
    ],
)
def test_bad_usage(shop, monkeypatch, arguments, complaint):
    monkeypatch.chdir(shop)
    result = CliRunner().invoke(main, ["exec", *arguments, "-m", "pytest"])
    assert result.exit_code == 2 and complaint in result.output

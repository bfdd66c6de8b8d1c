"""`tab doctor --device`, on the stand-in card and with each release."""

import json

import pytest
import yaml
from click.testing import CliRunner
from later_installations import describe

from ascendbench.cli.doctor import command

pytestmark = pytest.mark.slow


def checkup(folder, **device):
    (folder / "site.yaml").write_text(yaml.safe_dump({"device": device}))
    arguments = ["--device", "--config", str(folder / "site.yaml"), "--out", str(folder / "report.json")]
    result = CliRunner().invoke(command, arguments, catch_exceptions=False)
    report = json.loads((folder / "report.json").read_text())
    failed = {check["name"]: check["detail"] for check in report["checks"] if not check["passed"]}
    assert result.exit_code == (2 if failed else 0)
    return report, failed


def put_first(script, folder):
    script.write_text(f"{script.read_text()}export PYTHONPATH={folder}:$PYTHONPATH\n")
    return str(script)


@pytest.mark.parametrize("release", ["3.2.0", "3.2.1", "3.6"])
def test_one_kernel_is_timed_on_each_release(node_script, installation, release, tmp_path):
    if release != "3.2.0":
        put_first(node_script, installation(release))
        compiler = f"export TRITON_NPU_COMPILER_PATH={tmp_path} TRITON_CACHE_DIR={tmp_path}/cache\n"
        node_script.write_text(node_script.read_text() + compiler)
    report, failed = checkup(tmp_path, environment=str(node_script), kernel_details=False)
    assert not failed and report["schema_version"] == 1
    measurement = report["measurement"]
    assert measurement["software"]["triton"].startswith(release) and measurement["card_seconds"] > 0
    assert measurement["cases"][0]["configurations"][0]["timing"]["median_us"] == 100


def test_an_unknown_release_is_named_and_no_kernel_is_tried(node_script, installation, tmp_path):
    (tmp_path / "triton").symlink_to(installation("3.6") / "triton")
    describe(tmp_path, "3.9.0")
    report, failed = checkup(tmp_path, environment=put_first(node_script, tmp_path))
    assert "triton-ascend 3.9.0" in failed["triton-ascend"] and report["measurement"] is None


def test_the_default_python_is_told_what_to_set(tmp_path):
    _, failed = checkup(tmp_path)
    assert "lacks torch_npu" in failed["libraries"] and "device.python" in failed["triton-ascend"]
    assert "set_env.sh" in failed["msprof"]


def test_a_python_that_does_not_start_ends_the_check(tmp_path):
    report, failed = checkup(tmp_path, python="/no/python")
    assert len(report["checks"]) == 1 and "/no/python" in failed["node's Python"]

import json

import pytest
from click.testing import CliRunner

from ascendbench.cli import main


@pytest.fixture
def profile(tmp_path):
    path = tmp_path / "op_summary.csv"
    path.write_text(
        "Op Name,Task Duration(us),aiv_scalar_ratio\n"
        "aclnnRandom,900,0.9\nadd,10,0.6\nadd,30,0.6\nadd,11,0.6\nadd,11,0.6\n"
    )
    return str(path)


def test_json_lists_every_kernel_by_total_time(profile):
    document = json.loads(CliRunner().invoke(main, ["read-profile", profile, "--json", "--top", "1"]).stdout)
    listed = [
        (one["name"], one["launches"], one["median_us"], one["bottleneck"]) for one in document["kernels"]
    ]
    assert listed == [("aclnnRandom", 1, 900, "scalar"), ("add", 4, 11, "scalar")]
    assert (document["schema_version"], document["rows"]) == (1, 5)


def test_the_users_kernel_is_explained_before_library_operators(profile):
    output = CliRunner().invoke(main, ["read-profile", profile, "--top", "1"]).stdout
    assert "add: scalar-bound" in output
    assert "aclnnRandom:" not in output


def test_a_missing_file_is_one_error(tmp_path):
    result = CliRunner().invoke(main, ["read-profile", str(tmp_path / "absent.csv")])
    assert result.exit_code == 2
    assert result.output.startswith("error: Cannot read")

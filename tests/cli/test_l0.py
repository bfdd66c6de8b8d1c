import json

import pytest
from click.testing import CliRunner

from ascendbench.cli import main

SWEEPS = "M,N,K,m,n,k,mad\n16,16,16,16,16,16,41\n32,32,32,16,16,32,168\n"


def l0(*arguments):
    return CliRunner().invoke(main, ["l0", *map(str, arguments)])


def test_choose_identifies_each_alternative():
    result = l0("choose", 256, 256, 256, "--allow-b", "--allow-dbc", "--top", 3)
    assert "64x128x256 B depth 2" in result.stdout.splitlines()[0]
    assert result.stdout.count(" depth ") == 1 + 3
    assert "Predicted" in result.stdout


def test_fitted_constants_feed_choose_and_audit(tmp_path):
    sweeps, out = tmp_path / "sweeps.csv", tmp_path / "mine.yaml"
    sweeps.write_text(SWEEPS)
    assert "residuals" in l0("fit", sweeps, "--out", out).stdout
    assert json.loads(l0("choose", 16, 16, 16, "--constants", out, "--json").stdout)["best"]["mad"] == 41
    grid = ("--m", "16,256", "--n", 256, "--k", 64)
    assert "0 of 2 picks change" in l0("audit", out, out, *grid).stdout
    changes = json.loads(l0("audit", out, "a5", *grid, "--json").stdout)["changes"]
    assert [change["gemm"]["M"] for change in changes] == [256]


def test_fit_does_not_overwrite_its_input(tmp_path):
    sweeps = tmp_path / "sweeps.csv"
    sweeps.write_text(SWEEPS)
    assert l0("fit", sweeps, "--out", sweeps).exit_code == 2
    assert sweeps.read_text() == SWEEPS


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("choose 0 16 16", "M is 0"),
        ("choose 7 16 16", "--pad"),
        ("choose 16 16 16 --arch a9", "a2a3, a5"),
        ("audit a2a3 a5 --m 1x", "whole numbers"),
        ("audit a2a3 absent.yaml", "Cannot read absent.yaml"),
    ],
)
def test_bad_usage_is_explained(arguments, message):
    result = l0(*arguments.split())
    assert result.exit_code == 2
    assert message in result.output

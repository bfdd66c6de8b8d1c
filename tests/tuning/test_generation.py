import json
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

SCRIPT = Path(__file__).parent / "scripts/spaces.py"


@pytest.fixture(scope="module")
def run():
    command = [sys.executable, "-m", "ascendbench.cli", "exec", str(SCRIPT)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def outcomes(run):
    assert run.stdout, run.stderr
    return json.loads(run.stdout.splitlines()[-1])


@pytest.mark.parametrize("spelling", ["pre-release", "later"])
def test_every_spelling_generates_what_the_pinned_one_does(outcomes, spelling):
    assert len(outcomes["3.2.0"]) > 4
    assert outcomes[spelling] == outcomes["3.2.0"]


def test_a_spelling_that_the_pinned_release_lacks_is_reported(run, outcomes):
    assert all(config.keys() == {"BLOCK"} for config in outcomes["bare"])
    assert "are a TypeError on triton-ascend 3.2.0" in run.stderr
    assert "needs a later triton-ascend" in run.stderr


@pytest.mark.parametrize(
    ("kernel", "condition", "on_line"),
    [
        (
            "unmasked",
            "BLOCK multiplies tl.program_id, but no offset made from it is compared with a key (n)",
            "* BLOCK",
        ),
        ("unsplit", "BLOCK is in tl.arange, but it neither multiplies", "at = tl.arange"),
        ("widened", "parser fails on `tl.program_id(0).to(tl.int64) * BLOCK`", "tl.int64"),
        ("cube", "it uses tl.dot", "square("),
        ("unknown_axis", "`key` has no axis 'x'", "def double("),
    ],
)
def test_a_refusal_names_the_condition_and_the_line(outcomes, kernel, condition, on_line):
    assert condition in outcomes[kernel]
    assert on_line in SCRIPT.read_text().splitlines()[int(outcomes[kernel].split(":")[1]) - 1]

"""What the compiler makes of a kernel, and the line and cure of its errors.

In each script, a comment `error KIND: words` or `warning KIND: words` marks each line that must get a finding
with these words. No other line may get one.
"""

import re
from pathlib import Path

import pytest
from checked_scripts import check

pytestmark = pytest.mark.slow

SCRIPTS = [Path(__file__).parent / f"scripts/{name}.py" for name in ("changes", "miscompiles", "refusals")]
MARKS = [
    (script, number, *match.groups())
    for script in SCRIPTS
    for number, line in enumerate(script.read_text().splitlines(), start=1)
    if (match := re.search(r"# (error|warning) (\w+): (.*)", line))
]


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    return {script: check(script, tmp_path_factory.mktemp(script.stem)) for script in SCRIPTS}


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_the_values_are_the_compilers_and_no_other_line_has_a_finding(reports, script):
    assert (reports[script]["script_exit_code"], reports[script]["faults"]) == (0, [])
    marked = {(line, kind) for file, line, _, kind, _ in MARKS if file == script}
    assert [item for item in reports[script]["findings"] if (item["line"], item["kind"]) not in marked] == []


@pytest.mark.parametrize("mark", MARKS, ids=lambda mark: f"{mark[0].stem}:{mark[1]}")
def test_a_marked_line_has_its_finding(reports, mark):
    script, line, severity, kind, words = mark
    (finding,) = [
        item for item in reports[script]["findings"] if (item["line"], item["kind"]) == (line, kind)
    ]
    assert (finding["file"], finding["severity"]) == (script.name, severity)
    assert words in finding["message"]

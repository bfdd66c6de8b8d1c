import json
from pathlib import Path

import pytest

from ascendbench.errors import TabError
from ascendbench.projects import comments, statements
from ascendbench.projects.baseline import Baseline
from ascendbench.projects.loading import load_project
from ascendbench.projects.policy import Policy, Sighting, baseline_of
from ascendbench.projects.sarif import sarif_log
from ascendbench.schemas.findings import Finding

KERNEL = """def kernel(x, out):
    a = load(x - 1)
    store(out, a)
"""


class Repository:
    def __init__(self, folder):
        self.folder = folder
        (folder / ".git").mkdir()

    def write(self, name, text, encoding="utf-8"):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding)
        for cached in (statements.source_of, statements.statements_in, comments.comments_in):
            cached.cache_clear()

    def policy(self, settings=None, **given):
        if settings is not None:
            self.write("pyproject.toml", f"[tool.ascendbench]\n{settings}")
        return Policy(project=load_project([self.folder]), **given)

    def sighting(self, name, line, kind="out_of_bounds", severity="error"):
        finding = Finding(kind=kind, severity=severity, message="{it}", file=Path(name).name, line=line)
        return Sighting(finding=finding, source=self.folder / name)

    def baseline(self, *sightings):
        rulings = self.policy(knows_all=True).rulings(sightings, has_script_passed=True)
        return Baseline.model_validate_json(baseline_of(rulings).model_dump_json())


@pytest.fixture
def repo(tmp_path):
    made = Repository(tmp_path.resolve())
    made.write("ops/kernel.py", KERNEL)
    return made


def excuses(policy, *sightings):
    return [ruling.finding.excuse for ruling in policy.rulings(sightings, has_script_passed=True)]


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("ops/kernel.py", "# a licence\n\nimport os\n" + KERNEL, 5),
        ("ops/kernel.py", KERNEL.replace("load(x - 1)", "load(  # why\n        x-1,\n    )"), 3),
        ("ops/kernel.py", KERNEL.replace("x, out", "x,\n        out, more"), 3),
        ("ops/kernel.py", KERNEL.replace("def kernel", "def renamed"), 2),
        ("other/moved.py", KERNEL, 2),
    ],
)
def test_a_known_finding_stays_known_when_its_code_moves(repo, name, text, line):
    baseline = repo.baseline(repo.sighting("ops/kernel.py", 2))
    repo.write("ops/kernel.py", "")
    repo.write(name, text)
    assert excuses(repo.policy(baseline=baseline), repo.sighting(name, line)) == ["baseline"]


def test_what_the_baseline_does_not_hold_is_new(repo):
    known = repo.sighting("ops/kernel.py", 2), repo.sighting("ops/kernel.py", 3, "dropped_mask", "warning")
    policy = repo.policy(baseline=repo.baseline(*known))
    repo.write("ops/kernel.py", KERNEL + "    a = load(x - 1)\n" + KERNEL.replace("def kernel", "def copy"))
    repo.write("more/kernel.py", KERNEL)
    new = [
        repo.sighting("ops/kernel.py", 3),
        repo.sighting("ops/kernel.py", 2, "index_overflow"),
        repo.sighting("ops/kernel.py", 3, "dropped_mask"),
        repo.sighting("ops/kernel.py", 4),
        repo.sighting("ops/kernel.py", 6),
        repo.sighting("more/kernel.py", 2),
    ]
    assert excuses(policy, *known, *new) == ["baseline"] * 2 + [None] * 6


def test_a_baseline_counts_equal_statements_and_holds_no_line_numbers(repo):
    repo.write("ops/kernel.py", KERNEL + "    a = load(x - 1)\n")
    both = repo.sighting("ops/kernel.py", 2), repo.sighting("ops/kernel.py", 4)
    baseline = repo.baseline(*both)
    entry = {"path": "ops/kernel.py", "function": "kernel", "code": "a = load(x - 1)"}
    entry |= {"kind": "out_of_bounds", "severity": "error", "count": 2}
    assert baseline.model_dump() == {"schema_version": 1, "known_findings": [entry]}
    assert excuses(repo.policy(baseline=baseline), *both) == ["baseline"] * 2


@pytest.mark.parametrize(
    ("statement", "line", "excuse"),
    [
        ("a = load(x)  # ascendbench: ignore[out_of_bounds] unused", 2, "comment"),
        ("a = load(x)  # noqa: E501  # ascendbench: ignore[dot_tile, out-of-bounds]", 2, "comment"),
        ("a = load(x)  #ascendbench：ignore【dot_tile，out_of_bounds】不会用到", 2, "comment"),
        ("# ascendbench: ignore[out_of_bounds]\n    # more words\n    a = load(x)", 4, "comment"),
        ("a = load(\n        x,\n    )  # ascendbench: ignore[out_of_bounds]", 3, "comment"),
        ("a = load(x)  # ascendbench: ignore[dot_tile]", 2, None),
        ("b = 1  # ascendbench: ignore[out_of_bounds]\n    a = load(x)", 3, None),
        ("if x:  # ascendbench: ignore[out_of_bounds]\n        a = load(x)", 3, None),
        ('a = load(x, "# ascendbench: ignore[out_of_bounds]")', 2, None),
    ],
)
def test_a_comment_waives_its_kinds_on_its_statement(repo, statement, line, excuse):
    repo.write("k.py", f"def kernel(x):\n    {statement}\n")
    assert excuses(repo.policy(), repo.sighting("k.py", line)) == [excuse]


def test_a_comment_in_a_file_with_a_coding_line(repo):
    repo.write("k.py", "# coding: gbk\nload(x)  # ascendbench: ignore[out_of_bounds] 不会用到\n", "gbk")
    (ruling,) = repo.policy().rulings([repo.sighting("k.py", 2)], has_script_passed=True)
    assert ruling.finding.reason == "不会用到"


def test_a_misspelt_waiver_is_named(repo):
    repo.write("k.py", "load(x)  # ascendbench: ignore[out_of_bound]\nload(y)  # ascendbench: ignore\n")
    first, second = (sighting.finding for sighting in repo.policy().bad_waivers([repo.folder / "k.py"]))
    assert (first.line, second.line) == (1, 2)
    assert "Did you mean out_of_bounds?" in first.message and "ignore[KIND]" in second.message


@pytest.mark.parametrize(
    ("place", "excuse"),
    [
        ('file = "ops/kernel.py", line = 2', "settings"),
        ('file = "./ops/"', "settings"),
        ("file = 'ops\\*.py'", "settings"),
        ('file = "ops/kernel.py", line = 3', None),
        ('file = "kernel.py"', None),
    ],
)
def test_waivers_in_the_settings(repo, place, excuse):
    policy = repo.policy(f'waivers = [{{kind = "out_of_bounds", {place}}}]')
    sighting = repo.sighting("ops/kernel.py", 2)
    assert excuses(policy, sighting) == [excuse]
    assert policy.lets_pass(sighting) == bool(excuse)


def test_the_preset_and_the_severities(repo):
    kinds = ["narrow_accumulator", "dot_tile", "many_programs", "scalar_access", "bool_sum"]
    sightings = [repo.sighting("ops/kernel.py", 2, kind, "warning") for kind in kinds]

    def severities(settings):
        rulings = repo.policy(settings).rulings(sightings, has_script_passed=True)
        return [ruling.finding.severity for ruling in rulings]

    assert severities("") == ["warning"] * 5
    assert severities('preset = "strict"') == ["error"] * 3 + ["warning"] * 2
    own = 'preset = "strict"\nseverity = {dot-tile = "warning", scalar_access = "error", bool_sum = "off"}'
    assert severities(own) == ["error", "warning", "error", "error"]


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ('severity.out_of_bound = "off"', "Did you mean out_of_bounds"),
        ('severity.dot_tile = "fatal"', "'error', 'warning' or 'off'"),
        ('preset = "fast"', "default and strict"),
        ("waiver = []", "unknown key 'waiver'"),
        ("preset = strict", "not valid TOML.*line 2"),
        ('project = "vllm"', "sgl-kernel-npu, vllm-ascend"),
        ('project = "sgl-kernel-npu"', "at the top of the project's checkout"),
        ("schema_version = 2", "schema_version"),
    ],
)
def test_bad_settings_are_named(repo, settings, complaint):
    with pytest.raises(TabError, match=complaint):
        repo.policy(settings)


def test_the_nearest_table_adds_to_a_known_project(repo):
    repo.write("pyproject.toml", '[tool.ascendbench]\nrelease = "3.6"\nimports.partial = "mine"')
    repo.write("ops/pyproject.toml", "[tool.other\n")
    project = load_project([repo.folder / "ops"], "vllm_ascend", "strict")
    config = project.config
    assert (project.folder, config.release, config.preset) == (repo.folder, "3.6", "strict")
    assert config.imports.partial[:2] == ["mine", "vllm"] and config.imports.entry_points


def test_settings_in_another_file(repo):
    repo.write("ci/tab.toml", '[tool.ascendbench]\nproject = "vllm-ascend"\nsoc = "910B4"')
    project = load_project([repo.folder / "ops"], str(repo.folder / "ci/tab.toml"))
    assert (project.config.soc, project.config.release) == ("910B4", "3.2.2")
    assert (project.folder, project.root) == (repo.folder / "ops", repo.folder)


def test_sarif(repo):
    repo.write("a b/k.py", KERNEL + "    load(y)  # ascendbench: ignore[out_of_bounds] unused\n")
    known, new, waived = (repo.sighting("a b/k.py", line) for line in (2, 3, 4))
    policy = repo.policy(baseline=repo.baseline(known))
    rulings = policy.rulings([known, new, waived], has_script_passed=True)
    (run,) = json.loads(json.dumps(sarif_log(rulings, ["a fault"], 1, policy)))["runs"]
    results = run["results"]
    assert [result["baselineState"] for result in results[:2]] == ["unchanged", "new"]
    in_source = {"kind": "inSource", "justification": "unused"}
    assert [result["suppressions"] for result in results] == [[{"kind": "external"}], [], [in_source]]
    place = results[1]["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]) == ("a%20b/k.py", {"startLine": 3})
    assert results[1]["message"] == {"text": "{{it}}"}
    assert run["tool"]["driver"]["rules"][results[1]["ruleIndex"]]["id"] == "out_of_bounds"
    assert run["invocations"][0]["executionSuccessful"] is False

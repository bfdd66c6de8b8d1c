"""The maintainers' targets and commands, on a task or two."""

import re

import pytest
import safetensors.numpy
import yaml
from project_copy import Project

pytestmark = pytest.mark.slow

GATHER, SOFTCAP = "L1_05_gather_block_tables", "L1_13_fused_softcap"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("targets") / "project")
    project.snakemake("corpus", "audit", "survival", "report", "--config", "tasks=L1_05,L1_13")
    return project


def read(project, name):
    return project.read(f"results/{name}")


def test_corpus_writes_statuses_golden_outputs_and_shapes(project):
    assert [(task["task_id"], task["status"]) for task in read(project, "corpus.json")["tasks"]] == [
        (GATHER, "verified"),
        (SOFTCAP, "verified"),
    ]
    folder = project.root / "results/tasks" / GATHER
    cases = read(project, f"tasks/{GATHER}/status.json")["cases"]
    assert all(case["kernels"] == ["_gather_block_tables_kernel"] for case in cases)
    golden = safetensors.numpy.load_file(folder / "golden.safetensors")
    assert set(golden) == {f"{case['id']}/{key}" for case in cases for key in case["golden"]}
    assert not any(name.startswith("hidden") for name in golden)
    first = yaml.safe_load((folder / "shapes.yaml").read_text())["correctness"][0]
    assert first["tensors"]["block_table_ptrs"]["points_to"] == ["block_table_0"]
    assert "_gather_block_tables_kernel" in read(project, f"tasks/{GATHER}/upstream.json")["kernel_hashes"]


def test_audit_totals_its_tasks(project):
    audit = read(project, "audit.json")
    results = [result for task in audit["tasks"] for result in task["results"]]
    assert audit["mutants"] == len(results) == 20 and audit["trivial_passes"] == 0
    assert audit["killed"] == sum(result["killed_by"] is not None for result in results) >= 18


def test_survival_names_the_first_obstacle_in_the_verdict_and_the_contract(project):
    survival = read(project, "survival.json")
    assert [task["first_obstacle"] for task in survival["tasks"]] == [None, "front_end"]
    assert (survival["totals"]["survived"], survival["by_level"]["1"]["by_cause"]["front_end"]) == (1, 1)
    verdict = read(project, f"submissions/upstream/{SOFTCAP}/verdict.json")
    assert (
        verdict["ascend_status"] == "fail"
        and not verdict["inconclusive"]
        and not verdict["fallback_detected"]
    )
    assert read(project, "submissions/upstream/score.json")["passed"] == 1
    found, known = (
        yaml.safe_load((project.root / part / "obstacles.yaml").read_text()) for part in ("results", "config")
    )
    # The compiler's schedule differs a little from one run to the next.
    predicted = [file["tasks"][GATHER].pop("predicted_efficiency") for file in (found, known)]
    assert predicted[0] == pytest.approx(predicted[1], rel=0.05)
    assert found["tasks"] == {task: known["tasks"][task] for task in (GATHER, SOFTCAP)}
    assert "the unmodified kernels" in (project.root / "results/report/index.html").read_text()
    assert "**front end**" in (project.root / "results/tasks" / SOFTCAP / "contract.md").read_text()
    assert (
        "None: the unmodified kernel" in (project.root / "results/tasks" / GATHER / "contract.md").read_text()
    )


def test_survival_is_counted_for_every_release(project):
    printed = project.tab("survival", "--all-releases", "--tasks", "L1_05").stdout
    assert "3.6 (emulated)" in printed and "They agree on 1 of them" in printed
    found = read(project, "releases.json")["releases"]
    assert [(each["release"], each["emulated"], each["totals"]["survived"]) for each in found] == [
        ("3.2.0", False, 1),
        *((release, True, 1) for release in ("3.2.1", "3.2.2", "3.6")),
    ]


def test_an_archive_is_graded_as_a_submission(project):
    project.tab("package", f"examples/solutions/{GATHER}", "--out", "entry.tar.gz")
    project.tab("run-suite", "--solutions-root", "entry.tar.gz", "--out", "score.json")
    score = project.read("score.json")
    assert (score["submission"], score["passed"]) == ("entry", 1)


def test_a_task_that_disagrees_with_upstream_stops_the_corpus(project):
    path = project.root / "tasks" / GATHER / "task.yaml"
    path.write_text(path.read_text().replace("bytes_written: 4 *", "vector_flops: 5\n  bytes_written: 8 *"))
    done = project.snakemake("corpus", "--config", "tasks=L1_05", check=False)
    assert done.returncode != 0
    assert (
        "but upstream reads" in done.stdout and "5 vector FLOPs, but upstream performs 0 and 0" in done.stdout
    )


def test_new_task_scaffolds_a_kernel_that_has_none(project):
    place = ["vllm/model_executor/layers/batch_invariant.py", "mean_kernel"]
    listed = project.tab("new-task", "--list").stdout.splitlines()
    assert " ".join(place) in listed and f"{place[0]} _rms_norm_kernel" not in listed
    printed = project.tab("new-task", *place, "--launcher", "mean_dim").stdout
    (name,) = set(re.findall(r"L1_\d+_mean\b", printed))
    spec = yaml.safe_load((project.root / f"tasks/{name}/task.yaml").read_text())
    assert list(spec["inputs"])[:2] == ["input", "dim"]
    project.tab("validate-tasks", name)
    strict = project.tab("validate-tasks", "--strict", name, check=False)
    assert strict.returncode == 1 and "still says FILL IN" in strict.stdout and "needs 6" in strict.stdout
    again = project.tab("new-task", *place, check=False)
    assert again.returncode == 2 and f"is the task {name} already" in again.stdout


def test_the_report_shows_what_its_command_asks_for_whatever_was_built_before(project):
    project.snakemake("report", "--config", "tasks=L1_05,L1_13")
    index = (project.root / "results/report/index.html").read_text()
    assert "the unmodified kernels" not in index and "Not part of this report" in index

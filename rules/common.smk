import functools
import json
import sys
from pathlib import Path

from ascendbench import paths
from ascendbench.corpus import listing
from ascendbench.errors import TabError
from ascendbench.provenance.recipes import SCRIPTS, Recipes
from ascendbench.provenance.records import RECORDS
from ascendbench.provenance.workspace import retire_stale
from ascendbench.settings import load_settings
from ascendbench.submissions.configured import open_all
from ascendbench.common.textfiles import read_yaml

PYTHON = sys.executable
ARCHIVES = read_yaml(paths.CONFIG / "upstream.yaml")["archives"]


@functools.cache
def archive_of(task):
    package = listing.entry(task).package
    if package not in ARCHIVES:
        raise TabError(f"{task} names {package!r}, which config/upstream.yaml lacks.")
    return ARCHIVES[package]["filename"]


try:
    SETTINGS = load_settings(overrides=config)
    SUBMISSIONS = open_all(SETTINGS.solutions)
    RECIPES = Recipes(SETTINGS, SUBMISSIONS)
    TASKS = SETTINGS.selected_tasks()
    # Met later, inside a rule, a fault in these would come as a traceback.
    SETTINGS.secret()
    for task in TASKS:
        archive_of(task)
    if workflow.is_main_process:
        retire_stale(Path.cwd(), RECIPES, dict(config))
except (TabError, OSError) as error:
    print(f"error: {error}", file=sys.stderr)
    sys.exit(2)


wildcard_constraints:
    task=r"L\d_\w+",
    port=r"L\d_\w+(/[^/]+)?",
    submission=r"(?!upstream/)[^/]+",
    archive=r"[^/]+",


def targets():
    """Those on the command line. Snakemake sets them after reading the rules, so ask in an input function."""
    return set(workflow.dag_settings.targets)


def record(rule, name=None):
    """A job's provenance record. Targets name these, so a stage that is out of date never hides behind a later one."""
    return f"{RECORDS}/{rule}/{name}.json" if name else f"{RECORDS}/{rule}.json"


def records(rule, names):
    return [record(rule, name) for name in names]


def log_of(rule, name=None):
    return f"results/logs/{rule}/{name}.log" if name else f"results/logs/{rule}.log"


def solution_of(wildcards):
    """No rule names it as an input: the recipe has its hash, and Snakemake takes braces in a path for a wildcard."""
    if "port" not in wildcards:
        return {}
    port = SUBMISSIONS[wildcards["submission"]].ports[wildcards["port"]]
    return {"solution": [str(port.path.absolute())]}


def job_of(rule):
    """A rule's params: the hashes that it depends on, and all that its script is told (see provenance/job.py)."""

    def recipe(wildcards):
        return RECIPES(rule, dict(wildcards.items()))

    def named(files):
        return {
            name: [item] if isinstance(item, str) else list(item)
            for name, item in files.items()
        }

    def job(wildcards, input, output, threads):
        return json.dumps(
            {
                "rule": rule,
                "wildcards": dict(wildcards.items()),
                "recipe": recipe(wildcards),
                "inputs": named(input) | solution_of(dict(wildcards.items())),
                "outputs": named(output),
                "settings": SETTINGS.model_dump(mode="json"),
                "threads": threads,
            }
        )

    return {"recipe": recipe, "job": job}


# Each rule runs the script of its own name. Jobs run side by side, so torch gets one thread in each.
RUN_SCRIPT = (
    "OMP_NUM_THREADS=1 {PYTHON:q} {SCRIPTS:q}/{rule}.py <<< {params.job:q} 2> {log:q}"
)


def vendored(tasks):
    archives = sorted({archive_of(task) for task in tasks})
    return records("download_archive", archives) + records("vendor_kernel", tasks)


def checked(tasks):
    return vendored(tasks) + records("check_oracle", tasks)


def contracted(tasks):
    return checked(tasks) + records("write_contract", tasks)


def ports_of(submission):
    return SUBMISSIONS[submission].selected(SETTINGS.tasks)


def graded():
    ports = {
        f"{name}/{port}": solution.task_id
        for name in SUBMISSIONS
        for port, solution in ports_of(name).items()
    }
    return [
        record("install_toolchain"),
        *contracted(sorted(set(ports.values()))),
        *records("grade_port", ports),
    ]


def scored():
    return graded() + records("score_submission", SUBMISSIONS)


def show_scores(names):
    from ascendbench.common.models import load_json
    from ascendbench.display.score import show
    from ascendbench.schemas.score import Score

    for name in names:
        show(load_json(Score, Path(f"results/submissions/{name}/score.json")))

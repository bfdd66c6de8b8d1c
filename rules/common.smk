import functools
import json
import sys
from pathlib import Path

from snakemake.io import IOFile

from ascendbench import paths, versions
from ascendbench.corpus import listing
from ascendbench.errors import TabError
from ascendbench.common.files import digest
from ascendbench.common.textfiles import read_yaml
from ascendbench.provenance import recipes, runs
from ascendbench.provenance.recipes import SCRIPTS, code, libraries
from ascendbench.provenance.records import is_spoilt, record_path as record
from ascendbench.settings import GRADING_SETTINGS, load_settings
from ascendbench.store.digests import config_digest, task_digest, task_files
from ascendbench.submissions.configured import open_all

PYTHON = sys.executable
GRADING_CONFIGS = ("tolerances.yaml", "chips.yaml", "toolchain.yaml")
ARCHIVES = read_yaml(paths.CONFIG / "upstream.yaml")["archives"]


def archive_of(task):
    package = listing.entry(task).package
    if package not in ARCHIVES:
        raise TabError(f"{task} names {package!r}, which config/upstream.yaml lacks.")
    return ARCHIVES[package]["filename"]


def stop(error, code=2):
    print(f"error: {error}", file=sys.stderr)
    sys.exit(code)


try:
    SETTINGS = load_settings(overrides=config)
    SUBMISSIONS = open_all(SETTINGS.solutions)
    TASKS = SETTINGS.selected_tasks()
    # Met later, inside a rule, a fault in these would come as a traceback.
    BASIS = versions.basis_of(SETTINGS).model_dump()
    CATALOGUE = digest(repr(listing.entries()))
    for task in TASKS:
        archive_of(task)
except (TabError, OSError) as error:
    stop(error)


wildcard_constraints:
    task=r"L\d_\w+",
    port=r"L\d_\w+(/[^/]+)?",
    submission=r"(?!upstream/)[^/]+",
    archive=r"[^/]+",


def targets():
    """Those on the command line. Snakemake sets them after reading the rules, so ask in an input function."""
    return set(workflow.dag_settings.targets)


def records(rule, names):
    return [record(rule, name) for name in names]


def log_of(rule, name=None):
    return f"results/logs/{rule}/{name}.log" if name else f"results/logs/{rule}.log"


def is_noted(path):
    return workflow.persistence.metadata(IOFile(path, rule=rules.all.rule)) is not None


def wanted(*stages):
    """A target's input: the record of each job, so a stage that is out of date never hides behind a later one.

    Snakemake cannot see that a result was inconclusive or has been changed since, and it trusts a file that it
    has no notes on. It is told to redo such a job, as it redoes one that was left incomplete.
    """

    def files(wildcards):
        found = [
            path
            for stage in stages
            for path in (stage() if callable(stage) else [stage])
        ]
        workflow.dag.forcefiles.update(
            path
            for path in found
            if is_spoilt(path) or (Path(path).exists() and not is_noted(path))
        )
        return found

    return files


def named(path):
    """From the working folder where it can be, so that moving a checkout changes no input."""
    path = Path(path).absolute()
    return str(
        path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    )


def sources(*files):
    """Inputs that no rule makes. Their hashes are params. Snakemake would take braces for a wildcard."""
    return [ancient(name) for name in map(named, files) if "{" not in name]


def configs(*names):
    return sources(*(paths.CONFIG / name for name in names))


def task_of(wildcards):
    return wildcards.get("task") or wildcards["port"].partition("/")[0]


@functools.cache
def task_contents(task):
    folder = paths.TASKS / task
    return sources(*task_files(folder)), task_digest(folder)


def task_sources(wildcards):
    return task_contents(task_of(wildcards))[0]


def task_hash(wildcards):
    return task_contents(task_of(wildcards))[1]


def port_file(wildcards):
    """Its `solution.py`, or the archive that holds it."""
    submission = SUBMISSIONS[wildcards["submission"]]
    return (
        submission.origin
        if submission.packed
        else submission.ports[wildcards["port"]].path
    )


def solution(wildcards):
    return sources(port_file(wildcards))


def solution_hash(wildcards):
    submission = SUBMISSIONS[wildcards["submission"]]
    return submission.digest(submission.ports[wildcards["port"]].path)


def settings(*names):
    return recipes.chosen(SETTINGS, *names)


def job_of(name, **more_inputs):
    """Hands the rule's files and params to its script, as JSON (see provenance/job.py).

    A param that is worked out from `input` is never a reason to redo a job.
    """

    def listed(files):
        return {
            key: [item] if isinstance(item, str) else list(item) for key, item in files
        }

    def job(wildcards, input, output, threads):
        params = (
            item for item in getattr(rules, name).params.items() if item[0] != "job"
        )
        more = ((key, function(wildcards)) for key, function in more_inputs.items())
        return json.dumps(
            {
                "rule": name,
                "wildcards": dict(wildcards.items()),
                "inputs": listed(input.items()) | listed(more),
                "outputs": listed(output.items()),
                "params": {
                    key: value(wildcards) if callable(value) else value
                    for key, value in params
                },
                "settings": DUMPED_SETTINGS,
                "threads": threads,
            }
        )

    return job


def port_job_of(name):
    """The port is named to the script even where its path cannot be an input."""
    return job_of(name, solution=lambda wildcards: str(port_file(wildcards).absolute()))


DUMPED_SETTINGS = SETTINGS.model_dump(mode="json")
# Each rule runs the script of its own name. Jobs run side by side, so torch gets one thread in each.
RUN_SCRIPT = (
    "OMP_NUM_THREADS=1 {PYTHON:q} {SCRIPTS:q}/{rule}.py <<< {params.job:q} 2> {log:q}"
)


def vendored(tasks=TASKS):
    archives = sorted({archive_of(task) for task in tasks})
    return records("download_archive", archives) + records("vendor_kernel", tasks)


def checked(tasks=TASKS):
    return vendored(tasks) + records("check_oracle", tasks)


def contracted(tasks=TASKS):
    return checked(tasks) + records("write_contract", tasks)


def ports_of(submission):
    return SUBMISSIONS[submission].selected(SETTINGS.tasks)


def all_ports():
    return [f"{name}/{port}" for name in SUBMISSIONS for port in ports_of(name)]


def ported_tasks():
    return sorted(
        {port.task_id for name in SUBMISSIONS for port in ports_of(name).values()}
    )

import functools
import json
import sys
from pathlib import Path

from snakemake.io import IOFile

from ascendbench import paths, versions
from ascendbench.common.files import digest
from ascendbench.corpus import listing
from ascendbench.corpus.vendoring.archives import archive_pin, archive_pins
from ascendbench.errors import TabError
from ascendbench.provenance import runs
from ascendbench.provenance.records import is_spoilt, record_path as record
from ascendbench.settings import load_settings
from ascendbench.submissions.configured import open_all


def upstream_pin(task):
    return listing.spec_of(paths.TASKS / task / "task.yaml")["upstream"]


def archive_of(task):
    pin = upstream_pin(task)
    try:
        return archive_pin(pin["package"], str(pin.get("version"))).filename
    except TabError as error:
        raise TabError(f"{task}: {error}") from None


def stop(error, code=2):
    print(f"error: {error}", file=sys.stderr)
    sys.exit(code)


try:
    SETTINGS = load_settings(overrides=config)
    SUBMISSIONS = open_all(SETTINGS.solutions)
    TASKS = SETTINGS.selected_tasks()
    SELECTED = set(TASKS)
    # Met later, inside a rule, a fault in these would come as a traceback.
    BASIS = versions.basis_of(SETTINGS).model_dump()
    CATALOGUE = digest(repr(listing.entries(SETTINGS.scored_tasks())))
    for task in TASKS:
        archive_of(task)
except (TabError, OSError) as error:
    stop(error)


wildcard_constraints:
    task=r"L\d_\w+",
    port=r"L\d_\w+(/[^/]+)?",
    submission=r"(?!upstream/)[^/]+",
    archive=r"[^/]+",
    release=r"[\d.]+",
    shard=r"\d+",


def targets():
    """Those on the command line. Snakemake sets them after reading the rules, so ask in an input function."""
    return set(workflow.dag_settings.targets)


def forced_by_user():
    asked = workflow.dag_settings
    if asked.forceall:
        return [rule.name for rule in workflow.rules]
    return [*asked.forcerun, *(asked.targets if asked.forcetargets else ())]


def records(rule, names):
    return [record(rule, name) for name in names]


def log_of(rule, name=None):
    return f"results/logs/{rule}/{name}.log" if name else f"results/logs/{rule}.log"


def is_noted(path):
    return workflow.persistence.metadata(IOFile(path, rule=rules.all.rule)) is not None


def wanted(*stages):
    """A target's input: each job's record, so a stage that is out of date never hides behind a later one.

    Snakemake cannot see that a result was inconclusive or has been changed since, and it trusts a file that it
    has no notes on. It is told to redo such a job, as it redoes one that was left incomplete.
    """

    def files(wildcards):
        found = []
        for stage in stages:
            found += stage() if callable(stage) else [stage]
        workflow.dag.forcefiles.update(
            path
            for path in found
            if is_spoilt(path) or (Path(path).exists() and not is_noted(path))
        )
        return found

    return files


def vendored(tasks=TASKS):
    archives = sorted({archive_of(task) for task in tasks})
    return records("download_archive", archives) + records("vendor_kernel", tasks)


def checked(tasks=TASKS):
    return vendored(tasks) + records("check_oracle", tasks)


def contracted(tasks=TASKS):
    return checked(tasks) + records("write_contract", tasks)


def ports_of(submission):
    return SUBMISSIONS[submission].selected(SELECTED)


def all_ports():
    return [f"{name}/{port}" for name in SUBMISSIONS for port in ports_of(name)]


def ported_tasks():
    return sorted(
        {port.task_id for name in SUBMISSIONS for port in ports_of(name).values()}
    )

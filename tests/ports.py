"""Grades variations of ports on a few of a task's cases, which is what keeps these tests quick."""

import dataclasses
import functools
import shutil
from pathlib import Path
from unittest import mock

import yaml

from ascendbench.common.textfiles import read_yaml
from ascendbench.corpus import catalogue
from ascendbench.corpus.task import load_task
from ascendbench.grading import stages as grading
from ascendbench.settings import load_settings

EXAMPLES = Path(__file__).parents[1] / "examples" / "solutions"
PLAIN = Path(__file__).parent / "plain_ports"


def example(task, *edits):
    """A sound port, with each (old, new) edit made. It is the worked one, unless we keep a plainer one."""
    plain = PLAIN / f"{catalogue.resolve(task)}.py"
    source = (plain if plain.exists() else EXAMPLES / plain.stem / "solution.py").read_text()
    for old, new in edits:
        assert old in source, old
        source = source.replace(old, new)
    return source


def line_of(source, text):
    return source[: source.index(text)].count("\n") + 1


@functools.cache
def narrowed(name, ids):
    task = load_task(name)
    spec = task.spec
    by_id = {case.id: case for case in spec.cases}
    kept = {
        "cases": [by_id[case] for case in ids if case in by_id],
        "performance": [case for case in spec.performance if case.id in ids],
        "metamorphic": spec.metamorphic if ids[0] == spec.cases[0].id else [],
    }
    assert len(kept["cases"]) + len(kept["performance"]) == len(ids)
    return dataclasses.replace(task, spec=spec.model_copy(update=kept))


def grade(grader, task, source, cases, *, static_check=True, quick=False, threads=1, **settings):
    """`cases` is ids with spaces between them. There are no hidden cases unless the settings ask."""
    check = grading.check_source if static_check else lambda source: []
    chosen = load_settings(overrides={"hidden_cases": 0, **settings})
    with mock.patch.object(grading, "check_source", check):
        return grading.grade_source(
            narrowed(task, tuple(cases.split())),
            source,
            chosen,
            grader.server,
            grader.toolchain,
            threads,
            quick,
        )


def task_folder(parent, name, **changes):
    """A copy of a task outside the catalogue, with these keys of its `task.yaml` replaced."""
    original = catalogue.locate(name)
    folder = shutil.copytree(original, parent / original.name)
    (folder / "task.yaml").write_text(
        yaml.safe_dump(read_yaml(folder / "task.yaml") | changes, sort_keys=False)
    )
    return folder


def rejection(verdict, kind, words=""):
    """The error of this kind that says these words, for a verdict that must be a rejection."""
    assert verdict.outcome == "rejected", verdict.findings
    matching = [error for error in verdict.errors if error.kind == kind and words in error.message]
    assert matching, verdict.errors
    return matching[0]


def assert_passes(verdict):
    assert (verdict.outcome, verdict.errors) == ("passed", []), verdict.findings

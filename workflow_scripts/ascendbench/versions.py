"""The declared versions by which results are comparable. No comment or wording reaches any of them."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

from ascendbench.common.files import digest
from ascendbench.corpus.listing import TaskEntry, entries, spec_of
from ascendbench.corpus.suites import suite
from ascendbench.schemas.score import Basis
from ascendbench.settings import Settings
from ascendbench.tolerance_classes import tolerances
from ascendbench.toolchain import pins

# Raise it with any change that can alter a port's outcome or score. tests/versions fails until you do.
GRADER = 3
# Raise it with any change to what a card's check or time means. Stored measurements then stop counting.
MEASURING = 1
# The keys of `task.yaml` that decide what a port is given and held to. The rest is for its readers.
_SUBSTANCE = (
    "cases",
    "performance",
    "ranges",
    "work",
    "metamorphic",
    "host_readable",
    "data_movement",
    "finishing_ops",
    "layouts",
    "pool",
)


def _short(document: object) -> str:
    return digest(json.dumps(document, default=str))[:16]


def of_corpus(tasks: Iterable[TaskEntry]) -> str:
    return _short({task.task_id: task.version for task in tasks})


def of_tolerances() -> str:
    """By their values, since a user may have changed them and declared nothing."""
    limits = tolerances()
    classes = {
        name: rule.model_dump(exclude={"about"}, exclude_defaults=True)
        for name, rule in limits.classes.items()
    }
    return _short([limits.base, sorted(classes.items())])


def of_toolchain(settings: Settings) -> str:
    found = settings.toolchain_in_use().versions if settings.toolchain.path else pins.versions()
    return ", ".join(f"{name} {version}" for name, version in found.items() if name not in pins.HELPERS)


def of_task(folder: Path) -> tuple[int, str]:
    """Its declared version, and a hash of its cases and rules as values."""
    spec = spec_of(folder / "task.yaml")
    outputs = {key: {**output, "about": None} for key, output in spec["outputs"].items()}
    substance = [spec.get(key) for key in _SUBSTANCE]
    return spec.get("version", 1), _short([outputs, *substance])


def basis_of(settings: Settings) -> Basis:
    return Basis(
        suite=settings.suite_name(),
        suite_version=suite(settings.suite_name()).version,
        corpus=of_corpus(entries(settings.scored_tasks())),
        grader=GRADER,
        tolerances=of_tolerances(),
        toolchain=of_toolchain(settings),
        release=settings.release,
        emulated=settings.is_emulated,
        soc=settings.soc,
        secret=settings.secret_id(),
        hidden_cases=settings.hidden_cases,
    )

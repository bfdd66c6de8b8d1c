"""The record that each job leaves under `results/provenance`, and the check of one against today's files."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ascendbench.common.models import Model, load_json
from ascendbench.errors import TabError

RESULTS = Path("results")
RECORDS = RESULTS / "provenance"
# A record that no longer holds gets this suffix, which Snakemake sees as a missing output.
RETIRED = ".retired"


class Record(Model):
    schema_version: Literal[1] = 1
    rule: str
    wildcards: dict[str, str]
    # The hashes and versions of the code, sources, config and tools, by label.
    recipe: dict[str, str]
    # The hash of each generated file that the job read or wrote, by its path from the working folder.
    inputs: dict[str, str]
    outputs: dict[str, str] = {}
    # False after a fault of the harness. Such a result is never kept for another run.
    conclusive: bool = True


@dataclass(frozen=True)
class Problem:
    state: Literal["tampered", "missing", "stale"]
    path: str
    reason: str


Hasher = Callable[[Path], str]
# Today's recipe for a record's job, or None when its sources are not known here.
Recipes = Callable[[str, dict[str, str]], dict[str, str] | None]


def record_paths(workdir: Path) -> list[Path]:
    """A submission or a sample may be named like a record, and is then a folder."""
    found = (workdir / RECORDS).rglob("*.json*")
    return sorted(path for path in found if path.suffix in (".json", RETIRED) and path.is_file())


def problems_of(path: Path, workdir: Path, hasher: Hasher, recipes: Recipes) -> list[Problem]:
    try:
        record = load_json(Record, path)
    except TabError:
        return [Problem("tampered", str(path.relative_to(workdir)), "the record is unreadable")]

    def current(name: str) -> str | None:
        return hasher(workdir / name) if (workdir / name).is_file() else None

    recipe = recipes(record.rule, record.wildcards)
    recipe = record.recipe if recipe is None else recipe
    changed = [
        label for label in {**record.recipe, **recipe} if recipe.get(label) != record.recipe.get(label)
    ]
    changed += [name for name, recorded in record.inputs.items() if current(name) != recorded]
    reason = None if record.conclusive else "it was inconclusive"
    if changed:
        reason = f"{', '.join(changed[:3])} changed"
    problems = []
    for name, recorded in record.outputs.items():
        if (found := current(name)) is None:
            problems.append(Problem("missing", name, f"rule {record.rule} made it"))
        elif found != recorded:
            problems.append(Problem("tampered", name, "its hash is not the recorded one"))
        elif reason:
            problems.append(Problem("stale", name, reason))
    return problems

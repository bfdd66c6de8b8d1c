"""Finds the results that a job may use but must not ask for, such as measurements, which need a card."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from ascendbench.errors import TabError
from ascendbench.files import file_digest
from ascendbench.models import load_json
from ascendbench.provenance.records import RETIRED, Recipes, Record


def standing(records: Iterable[str | Path], recipes: Recipes) -> list[str]:
    """Those of the records that describe today's sources and files, with their outputs.

    A retired record counts too: a run for another chip retires it, and it holds again once that is undone.
    """
    found: list[str] = []
    for path in (Path(f"{name}{suffix}") for name in records for suffix in ("", RETIRED)):
        try:
            record = load_json(Record, path)
            files = record.inputs | record.outputs
            same_recipe = recipes(record.rule, record.wildcards) in (None, record.recipe)
            if same_recipe and all(file_digest(Path(name)) == hashed for name, hashed in files.items()):
                found += [str(path), *record.outputs]
        except (TabError, OSError):
            continue
    return found

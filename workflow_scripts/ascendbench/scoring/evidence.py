"""Finds the results that a job may use but must not ask for, such as measurements, which need a card."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ascendbench.common.files import file_digest
from ascendbench.common.models import load_json
from ascendbench.errors import TabError
from ascendbench.provenance.records import RETIRED, Recipes, Record

# These say where and what to measure next. A time that was taken stays true, and names its own chip.
_PLANS = {"device", "environment", "prefilter.json"}


def standing(records: Iterable[str | Path], recipes: Recipes) -> list[str]:
    """Those of the records that describe today's sources and files, with their outputs.

    A retired record counts too: other settings retire it, and it holds again once they are undone.
    """
    found: list[str] = []
    for path in (Path(f"{name}{suffix}") for name in records for suffix in ("", RETIRED)):
        with suppress(TabError, OSError):
            record = load_json(Record, path)
            if _holds(record, recipes(record.rule, record.wildcards) or record.recipe):
                found += [str(path), *record.outputs]
    return found


def _holds(record: Record, recipe: dict[str, str]) -> bool:
    ignored = _PLANS if record.rule == "profile_port" else set()
    changed = {label for label, _ in recipe.items() ^ record.recipe.items()}
    files = {Path(name): hashed for name, hashed in (record.inputs | record.outputs).items()}
    return changed <= ignored and all(
        path.name in ignored or file_digest(path) == hashed for path, hashed in files.items()
    )

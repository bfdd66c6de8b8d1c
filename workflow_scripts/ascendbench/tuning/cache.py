"""Keeps the prefilter's slow results, the ranking and each configuration's check, by all that decides them.

Only the trusted process reads or writes here.
"""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from ascendbench.common.files import digest, write_atomic
from ascendbench.common.models import Model, load_json
from ascendbench.errors import TabError
from ascendbench.paths import cache_dir

M = TypeVar("M", bound=Model)


def _path(key: tuple[str, ...]) -> Path:
    name = digest(*key)
    return cache_dir("tuning", name[:2], f"{name}.json")


def recall(model: type[M], *key: str) -> M | None:
    with suppress(TabError):
        return load_json(model, _path(key))
    return None


def remember(result: Model, *key: str) -> None:
    with suppress(TabError):  # A cache that cannot be written only costs time.
        write_atomic(_path(key), result.model_dump_json())

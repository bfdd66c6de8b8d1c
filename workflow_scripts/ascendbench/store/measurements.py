"""Measurements in the cache. They took a card, so none is ever evicted or replaced."""

from __future__ import annotations

import os
from contextlib import suppress

from ascendbench.common.files import digest, file_digest, write_atomic
from ascendbench.common.models import load_json
from ascendbench.errors import HarnessFault, TabError
from ascendbench.paths import cache_dir
from ascendbench.schemas.measurement import Measurement


def keep(key: str, measurement: Measurement) -> bool:
    """As a plain `profile.json`, named by its hash. False if the cache cannot be written."""
    text = measurement.model_dump_json(indent=2) + "\n"
    try:
        write_atomic(cache_dir("measurements", key, f"{digest(text)}.json"), text)
    except HarnessFault:
        return False
    return True


def latest(key: str) -> Measurement | None:
    files = cache_dir("measurements", key).glob("*.json")
    for path in sorted(files, key=os.path.getmtime, reverse=True):
        with suppress(TabError, OSError):
            if file_digest(path) == path.stem:
                return load_json(Measurement, path)
    return None

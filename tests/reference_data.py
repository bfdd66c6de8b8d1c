"""Other people's measurements, which are not part of this repository."""

import os
from pathlib import Path

import pytest


def reference_path(relative):
    folder = os.environ.get("TAB_REFERENCE_DATA")
    if not folder:
        pytest.skip(f"needs {relative}, and TAB_REFERENCE_DATA names no folder of reference data")
    return Path(folder, relative)

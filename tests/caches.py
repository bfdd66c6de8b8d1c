"""Caches for tests, so that none reads a user's results or leaves a made-up measurement among them."""

import os
from pathlib import Path

import platformdirs

# The user's own, which conftest.py notes before it gives the tests another.
REAL = Path(
    os.environ.setdefault(
        "TAB_REAL_CACHE", os.environ.get("TAB_CACHE") or platformdirs.user_cache_dir("ascendbench")
    )
).absolute()
PINNED = ("toolchain", "downloads", "sources")
COMPILED = ("ascend", "native")


def new_cache(folder, shared=PINNED + COMPILED):
    """Empty, but for links to those parts of the real one that take minutes to make."""
    folder.mkdir(parents=True, exist_ok=True)
    for part in shared:
        (REAL / part).mkdir(parents=True, exist_ok=True)
        (folder / part).symlink_to(REAL / part)
    return folder


def installed_toolchain():
    from ascendbench.toolchain.installation import Toolchain

    toolchain = Toolchain.pinned()
    toolchain.install()
    return toolchain

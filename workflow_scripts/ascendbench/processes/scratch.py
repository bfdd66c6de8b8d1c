"""Temporary folders."""

from __future__ import annotations

import stat
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ascendbench.errors import HarnessFault


@contextmanager
def temporary_folder(parent: Path | None = None) -> Iterator[Path]:
    """Under a keeper, the folder also goes when this process is killed."""
    try:
        with tempfile.TemporaryDirectory(prefix="tab-", dir=parent, ignore_cleanup_errors=True) as name:
            yield Path(name)
    except OSError as error:
        raise HarnessFault(
            f"Cannot use the temporary folder: {error.strerror}. Free some space or set TMPDIR."
        ) from error


def empty_folder(root: Path) -> None:
    """`shutil.rmtree` fails on deep nests and unreadable folders, so each folder is moved to the top."""
    root.chmod(0o700)
    folders = [root]
    while folders:
        folder = folders.pop()
        for entry in list(folder.iterdir()):
            if stat.S_ISDIR(entry.lstat().st_mode):
                entry.chmod(0o700)
                folders.append(entry.rename(root / uuid.uuid4().hex))
            else:
                entry.unlink()
        if folder != root:
            folder.rmdir()

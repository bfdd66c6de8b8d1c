"""The hash of every installed file, by which a damaged toolchain is told from a port's failure."""

from __future__ import annotations

import json
import os
import stat
import uuid
from contextlib import suppress
from pathlib import Path

from ascendbench.common.files import file_digest, write_json
from ascendbench.errors import HarnessFault

_INVENTORY = "inventory.json"
# By path: the hash and the stamp of a file that this process has read, where it could not note them.
_read: dict[str, list[object]] = {}


def _stamp(path: str) -> list[object]:
    """No write can keep a file's ctime, so a file with the same stamp need not be read again."""
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _content(path: str) -> str:
    mark = " executable" if os.stat(path).st_mode & stat.S_IXUSR else ""
    return file_digest(Path(path)) + mark


def take(folder: Path) -> None:
    names = (str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
    files = {name: [_content(f"{folder}/{name}"), *_stamp(f"{folder}/{name}")] for name in names}
    # Earlier releases that share the cache go by the sizes.
    sizes = {name: size for name, (_, size, *_) in files.items() if not name.endswith(".pyc")}
    write_json(
        folder / _INVENTORY, {"schema_version": 1, "id": uuid.uuid4().hex, "files": files, "sizes": sizes}
    )


def check(folder: Path, thorough: bool = False) -> str | None:
    """The id of the installation if it is whole. A thorough check also reads files that seem untouched."""
    try:
        inventory = json.loads((folder / _INVENTORY).read_bytes())
        files = inventory["files"]
        has_changed = False
        for name, (content, *noted) in list(files.items()):
            path = f"{folder}/{name}"
            if (stamp := _stamp_if_whole(path, content, noted, thorough)) is not None:
                has_changed |= stamp != noted
                files[name] = [content, *stamp]
            elif name.endswith(".pyc"):
                # Python writes these again, as after a copy of the cache that changed the sources' dates.
                Path(path).unlink(missing_ok=True)
                del files[name]
                has_changed = True
            else:
                return None
        if has_changed and folder.is_dir():
            with suppress(HarnessFault):
                write_json(folder / _INVENTORY, inventory)
        return str(inventory["id"])
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None


def _stamp_if_whole(path: str, content: str, noted: list[object], thorough: bool) -> list[object] | None:
    with suppress(FileNotFoundError):
        stamp = _stamp(path)
        if _read.get(path) == [content, *stamp] or (stamp == noted and not thorough):
            return stamp
        if _content(path) == content:
            _read[path] = [content, *stamp]
            return stamp
    return None

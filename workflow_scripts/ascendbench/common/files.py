"""Hashes and atomic writes."""

from __future__ import annotations

import hashlib
import json
import math
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ascendbench.errors import HarnessFault


def digest(*parts: str | bytes) -> str:
    """SHA-256 of one part, or of several kept apart so that ("ab", "c") differs from ("a", "bc")."""
    encoded = [part.encode(errors="surrogatepass") if isinstance(part, str) else part for part in parts]
    if len(encoded) != 1:
        encoded = [hashlib.sha256(part).digest() for part in encoded]
    return hashlib.sha256(b"".join(encoded)).hexdigest()


def file_digest(path: Path) -> str:
    state = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            state.update(block)
    return state.hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block succeeds."""
    scratch = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            os.replace(scratch, path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise HarnessFault(f"Cannot write {path}: {error.strerror}. Fix that and run again.") from error


def write_atomic(path: Path, content: str | bytes) -> None:
    # A path that is not UTF-8 holds half characters. Escaped, they come back from JSON as they were.
    raw = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    if path.parent == Path("/dev") or path.is_char_device() or path.is_fifo():
        # `--out /dev/stdout` must write to that, and not put a file in its place.
        path.write_bytes(raw)
        return
    with replacing(path) as scratch:
        scratch.write_bytes(raw)


def finite(value: Any) -> Any:
    """JSON has no infinity or NaN, so these become the text "inf", "-inf" and "nan", at any depth."""
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [finite(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def write_json(path: Path, document: Any) -> None:
    write_atomic(path, json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n")

"""Replaces attributes for the length of a block."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def patched(owner: Any, **replacements: Any) -> Iterator[None]:
    """Like `unittest.mock.patch.multiple`, without importing asyncio as that does."""
    originals = {name: vars(owner)[name] for name in replacements if name in vars(owner)}
    for name, value in replacements.items():
        setattr(owner, name, value)
    try:
        yield
    finally:
        for name in replacements:
            if name in originals:
                setattr(owner, name, originals[name])
            else:
                delattr(owner, name)

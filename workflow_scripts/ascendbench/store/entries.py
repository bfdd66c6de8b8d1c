"""Results in the cache, each under a hash of all that decides it. Any of them can be made again.

Only trusted processes read or write here. A cache that is damaged, deleted or read-only costs only time.
"""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from ascendbench.common.files import write_atomic
from ascendbench.common.models import Model
from ascendbench.errors import HarnessFault
from ascendbench.paths import cache_dir
from ascendbench.store import eviction

M = TypeVar("M", bound=Model)
_SEAL_BYTES = 32
# So many digits of a key name its byte of the lock file.
_LOCKED_DIGITS = 7


@dataclass(frozen=True)
class Shelf:
    """One kind of result. A `fresh` shelf finds nothing, and so has each result made and kept again."""

    name: Literal["verdicts", "jobs", "tuning", "ascend", "native"]
    fresh: bool = False

    def path(self, key: str) -> Path:
        """The entry: its content, then the hash of that. A library can be loaded from it as it is."""
        return cache_dir(self.name, key[:2], key)

    def get(self, key: str) -> bytes | None:
        try:
            sealed = b"" if self.fresh else self.path(key).read_bytes()
        except OSError:
            return None
        content = sealed[:-_SEAL_BYTES]
        if hashlib.sha256(content).digest() != sealed[-_SEAL_BYTES:]:
            return None
        # The date of an entry is that of its last use.
        with suppress(OSError):
            os.utime(self.path(key))
        return content

    def put(self, key: str, content: bytes) -> None:
        with suppress(HarnessFault, OSError):
            write_atomic(self.path(key), content + hashlib.sha256(content).digest())
            eviction.note_added(len(content) + _SEAL_BYTES)

    def recall(self, model: type[M], key: str) -> M | None:
        with suppress(ValueError):
            if (content := self.get(key)) is not None:
                return model.model_validate(json.loads(content))
        return None

    def remember(self, key: str, result: Model) -> None:
        # Python's JSON keeps infinities and half characters, which pydantic's does not.
        self.put(key, json.dumps(result.model_dump()).encode())

    @contextmanager
    def claimed(self, key: str) -> Iterator[None]:
        """Another process that wants this entry waits here, and then finds it made."""
        with ExitStack() as stack:
            with suppress(OSError):
                cache_dir().mkdir(parents=True, exist_ok=True)
                # Each key locks a byte of its own. The lock ends with its process, and no fork inherits it.
                locks = stack.enter_context(cache_dir("claims.lock").open("a"))
                fcntl.lockf(locks, fcntl.LOCK_EX, 1, int(key[:_LOCKED_DIGITS], 16))
            yield

"""A submission as JSON Lines of completions. A file may be gigabytes, so each line is read again on use."""

from __future__ import annotations

import codecs
import functools
import io
import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from ascendbench.common.files import digest
from ascendbench.common.messages import printable
from ascendbench.common.textfiles import decode_text
from ascendbench.completions.messages import text_of
from ascendbench.corpus import catalogue
from ascendbench.errors import TabError

SUFFIXES = (".jsonl", ".ndjson", ".json")
MAX_LINE_BYTES = 32 << 20
_OWN_KEYS = ("task_id", "sample", "completion")
_FORM = 'Each line must be one object, such as {"task_id": "L1_12", "completion": "..."}.'
_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    offset: int
    task_id: str
    # As the line gives it. One that gives none is numbered within its task.
    sample: str | int | None
    # Of the completion's text.
    digest: str


@dataclass
class CompletionFile:
    path: Path
    lines: list[Line] = field(default_factory=list)
    # For each line that is no sample, its number and why.
    problems: list[str] = field(default_factory=list)
    # The file as UTF-8 with line feeds, where it is saved in another way.
    _converted: bytes | None = None

    @staticmethod
    def read(path: Path) -> CompletionFile:
        file = CompletionFile(path)
        try:
            file._converted = _converted(path)
            with file._opened() as stream:
                file._index(stream)
        except OSError as error:
            raise TabError(f"Cannot read {path}: {error.strerror}.") from error
        if not file.lines:
            raise TabError(" ".join([f"{path} holds no sample.", *file.problems[:1], _FORM]))
        return file

    def completion(self, line: Line) -> str:
        return text_of(self._document(line)["completion"])

    def other_keys(self, line: Line) -> dict[str, Any]:
        return {key: value for key, value in self._document(line).items() if key not in _OWN_KEYS}

    def _opened(self) -> IO[bytes]:
        return self.path.open("rb") if self._converted is None else io.BytesIO(self._converted)

    def _document(self, line: Line) -> dict[str, Any]:
        try:
            with self._opened() as stream:
                stream.seek(line.offset)
                document = _parsed(stream.readline(MAX_LINE_BYTES))
            if digest(text_of(document["completion"])) == line.digest:
                return document
        except (TabError, OSError):
            pass
        raise ChangedSubmission(self.path)

    def _index(self, stream: IO[bytes]) -> None:
        # By task and sample, the number of the line that has that name.
        taken: dict[str, dict[str, int]] = defaultdict(dict)
        resolve = functools.cache(catalogue.resolve)
        for number, offset, raw in _lines(stream):
            try:
                document = _parsed(raw)
                task_id = resolve(document["task_id"].strip())
                sample = _sample(document.get("sample"))
                hashed = digest(text_of(document["completion"]))
                first = number if sample is None else taken[task_id].setdefault(str(sample), number)
                if first != number:
                    raise TabError(f"line {first} is the sample {sample!r} of {task_id} already.")
                self.lines.append(Line(number, offset, task_id, sample, hashed))
            except TabError as error:
                self.problems.append(printable(f"{self.path.name}:{number}: {str(error)[:300]}"))
        self._number_the_unnamed(taken)

    def _number_the_unnamed(self, taken: dict[str, dict[str, int]]) -> None:
        free = {task_id: _unused(taken[task_id]) for task_id in {line.task_id for line in self.lines}}
        for index, line in enumerate(self.lines):
            if line.sample is None:
                self.lines[index] = replace(line, sample=next(free[line.task_id]))


class ChangedSubmission(OSError):
    """No TabError, which would be taken for a fault of one port."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} has changed since this run started. Run again.")


def is_json_lines(path: Path) -> bool:
    """By its name, or else by its first characters."""
    try:
        if not path.is_file() or path.suffix.lower() in SUFFIXES:
            return path.is_file()
        with path.open("rb") as stream:
            return stream.read(64).removeprefix(codecs.BOM_UTF8).lstrip().startswith(b'{"')
    except OSError:
        return False


def _converted(path: Path) -> bytes | None:
    with path.open("rb") as stream:
        start = stream.read(1 << 20)
    if start.startswith(_UTF16):
        raw = path.read_bytes().decode("utf-16", "replace").encode()
    elif b"\r" in start and b"\n" not in start:
        raw = path.read_bytes()
    else:
        return None
    return re.sub(b"\r\n?", b"\n", raw)


def _lines(stream: IO[bytes]) -> Iterator[tuple[int, int, bytes]]:
    for number in itertools.count(1):
        offset = stream.tell()
        raw = rest = stream.readline(MAX_LINE_BYTES)
        while len(rest) == MAX_LINE_BYTES and not rest.endswith(b"\n"):
            rest = stream.readline(MAX_LINE_BYTES)
        if not raw:
            return
        if raw.removeprefix(codecs.BOM_UTF8).strip():
            yield number, offset, raw


def _parsed(raw: bytes) -> dict[str, Any]:
    if len(raw) >= MAX_LINE_BYTES:
        raise TabError(f"it is longer than the limit of {MAX_LINE_BYTES >> 20} MiB.")
    try:
        # Not strict, so that a tab in a string will do.
        document = json.loads(decode_text(raw, "it").strip(), strict=False)
    except json.JSONDecodeError as error:
        problem = re.sub(r"( starting)? at$", "", error.msg)
        raise TabError(f"not valid JSON: {problem}, at column {error.colno}.") from None
    except (ValueError, RecursionError):
        raise TabError("it is nested too deeply, or holds too long a number.") from None
    if not isinstance(document, dict):
        raise TabError("it is no JSON object.")
    for key in ("task_id", "completion"):
        if key not in document:
            raise TabError(
                f"the key {key!r} is missing. It has {', '.join(map(repr, document)) or 'no keys'}."
            )
    if not isinstance(document["task_id"], str):
        raise TabError("its task_id must be text.")
    return document


def _sample(value: object) -> str | int | None:
    # pandas writes a column of integers that has a gap as floats.
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        raise TabError("its sample must be a whole number or text.")
    return None if value == "" else value


def _unused(names: dict[str, int]) -> Iterator[int]:
    return (number for number in itertools.count() if str(number) not in names)

"""Reads a Python file as its coding line (PEP 263) says, into text that may be saved as UTF-8."""

from __future__ import annotations

import codecs
import io
import re
import tokenize
from pathlib import Path

from ascendbench.common.textfiles import decode_text, read_bytes
from ascendbench.errors import TabError

# On line 1, or on line 2 below a comment or a blank line. `tokenize` does not say where it found one.
_CODING_LINE = re.compile(
    r"\ufeff?(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*(?P<name>[-\w.]+)",
    re.ASCII,
)


def read_source(path: Path) -> str:
    return decode_source(read_bytes(path), str(path))


def decode_source(raw: bytes, name: str) -> str:
    """A file with no coding line is read as any other text."""
    # Latin-1 takes any bytes, and a comment beside the coding line may be in the encoding that it names.
    if declared := _CODING_LINE.match(raw.removeprefix(codecs.BOM_UTF8).decode("latin-1")):
        raw = _recoded(raw, declared, name)
    return declaring_utf8(decode_text(raw, name))


def declaring_utf8(source: str) -> str:
    """The source, with the encoding in its coding line changed to UTF-8. No line moves."""
    declared = _CODING_LINE.match(source)
    if declared is None or _encoding(declared["name"]) == "utf-8":
        return source
    return source[: declared.start("name")] + "utf-8" + source[declared.end("name") :]


def _encoding(declared: str) -> str | None:
    """Python's name for it, or None if no source file can be in it."""
    line = f"# coding: {declared}\n"
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(line.encode()).readline)
        return encoding if line.encode().decode(encoding) == line else None
    except (SyntaxError, LookupError, UnicodeError):
        return None


def _recoded(raw: bytes, declared: re.Match[str], name: str) -> bytes:
    encoding = _encoding(declared["name"])
    claim = f"{name}:{len(declared[0].encode().splitlines())}: the coding line says {declared['name'][:40]!r}"
    cure = "Name the file's true encoding there, or save it as UTF-8 and remove that line."
    if encoding is None:
        raise TabError(f"{claim}, which is no encoding that Python reads source in. {cure}")
    if raw.startswith(codecs.BOM_UTF8) and encoding != "utf-8":
        raise TabError(f"{claim}, but the file starts with the BOM of UTF-8. {cure}")
    if encoding == "utf-8":
        return raw  # Python imports such a file even with comments in GBK, and Chinese Windows saves it so.
    try:
        return raw.decode(encoding).encode()
    except UnicodeDecodeError as error:
        line = len(raw[: error.start + 1].splitlines())
        raise TabError(f"{claim}, but line {line} is not in that encoding. {cure}") from None
    except UnicodeError:
        raise TabError(f"{claim}, but the file is not in that encoding. {cure}") from None

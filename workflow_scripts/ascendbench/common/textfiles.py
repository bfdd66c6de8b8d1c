"""Reads text and YAML as people save it. Kept free of heavy imports for `tab list` and the Snakefile."""

from __future__ import annotations

import codecs
import re
from pathlib import Path
from typing import Any

import yaml

from ascendbench.errors import TabError

MAX_TEXT_BYTES = 1 << 20


def decode_text(raw: bytes, name: str) -> str:
    """Decode UTF-8, UTF-16 with a BOM, or the GB18030 of Chinese Windows; line ends become LF."""
    utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if utf16 else ("utf-8-sig", "gb18030"):
        try:
            text = raw.decode(encoding)
        except UnicodeDecodeError:
            continue
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if "\0" not in text:
            return text
        line = text.count("\n", 0, text.index("\0")) + 1
        raise TabError(
            f"{name}:{line}: it holds a NUL byte, so it is damaged, binary, or UTF-16 without a BOM. "
            "Remove the byte, or save the file again as UTF-8."
        )
    raise TabError(f"{name} is not UTF-8 text. Save it as UTF-8.")


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    return decode_text(read_bytes(path, limit), str(path))


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    if path.is_dir():
        raise TabError(f"{path} is a folder, but a file is needed.")
    try:
        with path.open("rb") as stream:
            raw = stream.read(limit + 1)
    except OSError as error:
        raise TabError(f"Cannot read {path}: {error.strerror}.") from error
    if len(raw) > limit:
        raise TabError(f"{path} is larger than the limit of {limit:,} bytes.")
    return raw


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Safe YAML that refuses a repeated key, where PyYAML would keep the last one in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(None, None, f"key {key.value!r} is repeated", key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


# YAML 1.1 reads 1e-3 as a string.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?\d+(\.\d*)?[eE][-+]?\d{1,3}$"), list("-+0123456789")
)


def as_meant(text: str) -> str:
    """Undo what pasting and Chinese input leave in YAML: wide spaces and colons, and a code fence."""
    text = re.sub("[\u00a0\u3000]", " ", text)
    text = re.sub(r"(?m)^( *\w+)：", r"\1: ", text)
    # The fence's lines stay, empty, so that an error has the right line number.
    return re.sub(r"(?m)^```\w* *$", "", text)


def parse_yaml(text: str, name: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " Indent with spaces, not tabs." if re.search(r"(?m)^ *\t", text) else ""
        raise TabError(f"{name}{line}: not valid YAML: {error.problem}.{hint}") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise TabError(f"{name}: not valid YAML: {error}") from error


def read_yaml(path: Path) -> Any:
    return parse_yaml(read_text(path), str(path))

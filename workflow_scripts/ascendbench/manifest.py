"""`manifest.yaml`: which task a port solves, who wrote it, for which toolchain, and its files' hashes."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import Field, field_validator

from ascendbench.common.files import write_atomic
from ascendbench.common.models import Model, validate
from ascendbench.common.textfiles import as_meant, parse_yaml, read_text
from ascendbench.errors import TabError

MANIFEST = "manifest.yaml"
MAX_MANIFEST_BYTES = 16 << 10
# The document, and `files` in it.
_DEEPEST = 2
_LONGEST_VALUE = 200
_FAST_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_GUIDE = """\
# mode says who wrote the port: human, assisted (a person with a model) or model.
# `tab package` adds the hashes to the copy of this file that it packs.
"""


class SolutionManifest(Model):
    schema_version: int = 1
    task_id: str
    submitter: str = "anonymous"
    triton_ascend_version: str = "unknown"
    cann_version: str = "unknown"
    mode: Literal["human", "assisted", "model", "unknown"] = "unknown"
    # SHA-256 by file name.
    files: dict[str, str] = Field(default_factory=dict)

    @field_validator("schema_version")
    @classmethod
    def _is_known(cls, version: int) -> int:
        if version != 1:
            raise ValueError(f"this release reads version 1, not {version}")
        return version

    @field_validator("task_id", "submitter", "triton_ascend_version", "cann_version", "mode", mode="before")
    @classmethod
    def _is_one_line(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = " ".join(value.split())
        # Emoji and several scripts need the two joiners, which Python does not count as printable.
        if not (0 < len(text) <= _LONGEST_VALUE and re.sub("[\u200c\u200d]", "", text).isprintable()):
            raise ValueError(f"should be 1 to {_LONGEST_VALUE} printable characters")
        return text

    @field_validator("mode", mode="before")
    @classmethod
    def _in_any_case(cls, value: Any) -> Any:
        return unicodedata.normalize("NFKC", value).lower() if isinstance(value, str) else value

    @classmethod
    def parse(cls, text: str, name: str) -> SolutionManifest:
        """Every value is read as typed, so `8.10` stays 8.10. A key with no value gets its default."""
        text = as_meant(text)
        _refuse_advanced_yaml(text, name)
        document = parse_yaml(text, name)
        if not isinstance(document, dict):
            raise TabError(f"{name} should hold lines of `key: value`, with a space after the colon.")
        blank = [key for key, value in document.items() if value is None and key in cls.model_fields]
        as_typed = yaml.load(text, _FAST_LOADER)
        return validate(cls, {key: value for key, value in as_typed.items() if key not in blank}, name)

    @classmethod
    def load(cls, path: Path) -> SolutionManifest:
        return cls.parse(read_text(path, MAX_MANIFEST_BYTES), str(path))

    def to_yaml(self) -> str:
        document = self.model_dump(exclude=None if self.files else {"files"})
        return yaml.safe_dump(document, sort_keys=False, allow_unicode=True)


def write_fresh_manifest(folder: Path, task_id: str, **known: str) -> Path:
    """Start a manifest for its author to fill in. One that is already there is kept."""
    path = folder / MANIFEST
    if not path.exists():
        manifest = validate(SolutionManifest, {"task_id": task_id, **known}, str(path))
        write_atomic(path, _GUIDE + manifest.to_yaml())
    return path


def _refuse_advanced_yaml(text: str, name: str) -> None:
    """Aliases and deep nests let a stranger's few lines exhaust the loader, and no manifest needs them."""
    depth = 0
    with suppress(yaml.YAMLError):  # `parse_yaml` words these.
        for event in yaml.parse(text, _FAST_LOADER):
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            if depth > _DEEPEST or isinstance(event, yaml.AliasEvent) or getattr(event, "tag", None):
                line = f":{event.start_mark.line + 1}" if event.start_mark else ""
                raise TabError(
                    f"{name}{line}: a manifest holds plain values, with no aliases, "
                    "tags or nested lists. Put quotes around a value that starts with * or !."
                )

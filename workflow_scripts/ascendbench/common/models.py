"""The base of every schema, and validation errors as one readable message."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ascendbench.common.textfiles import read_text, read_yaml
from ascendbench.errors import TabError

M = TypeVar("M", bound=BaseModel)
MAX_JSON_BYTES = 64 << 20


class Model(BaseModel):
    """Refuses unknown keys. A number where text is wanted (`8.5` unquoted) becomes text."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


def validate(model: type[M], document: Any, name: str) -> M:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        problems = [_describe(problem) for problem in error.errors()[:5]]
        raise TabError(f"{name}: {'; '.join(problems)}.") from None


def _describe(problem: Any) -> str:
    key = ".".join(str(part) for part in problem["loc"])
    if problem["type"] == "extra_forbidden":
        return f"unknown key {key!r}"
    if problem["type"] == "missing":
        return f"key {key!r} is missing"
    message = problem["msg"].removeprefix("Value error, ")
    return f"{key}: {message}" if key else message


def load_yaml(model: type[M], path: Path) -> M:
    return validate(model, read_yaml(path), str(path))


def load_json(model: type[M], path: Path) -> M:
    try:
        document = json.loads(read_text(path, MAX_JSON_BYTES))
    except (ValueError, RecursionError) as error:
        raise TabError(f"{path}: not valid JSON: {error}.") from None
    return validate(model, document, str(path))

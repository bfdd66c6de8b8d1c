"""Calls a task's `build` for a case."""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ascendbench.common.files import digest
from ascendbench.corpus import catalogue
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.formulas import DTYPES
from ascendbench.corpus.inputs import Inputs
from ascendbench.corpus.spec import Case
from ascendbench.errors import TabError

Build = Callable[..., Inputs]


def arguments_of(folder: Path, build: Build, case: Case, ours: Collection[str]) -> dict[str, Any]:
    """Defaults included, and without the case's keys that are `ours`."""
    params = {name: _argument(name, value) for name, value in case.params.items() if name not in ours}
    try:
        bound = inspect.signature(build).bind(None, **params)
    except TypeError as error:
        raise TabError(f"{folder.name}: case {case.id} does not fit build(): {error}.") from None
    bound.apply_defaults()
    arguments: dict[str, Any] = {}
    for name, value in list(bound.arguments.items())[1:]:
        is_the_rest = bound.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD
        arguments |= value if is_the_rest else {name: value}
    return arguments


def _argument(name: str, value: Any) -> Any:
    """A parameter whose name ends in `dtype` names one."""
    return DTYPES.get(value, value) if name.endswith("dtype") and isinstance(value, str) else value


def built(folder: Path, build: Build, case: Case, seed: str | None, ours: Collection[str]) -> Inputs:
    name = digest(folder.name, case.id, repr(sorted(case.params.items())))
    arguments = arguments_of(folder, build, case, ours)
    with blaming_the_author(folder, f"build(), in case {case.label},"):
        inputs = build(Draw(name, seed and digest(name, seed)), **arguments)
    return require_dict(folder, "build()", inputs)


def require_dict(folder: Path, function: str, returned: Any) -> dict[str, Any]:
    if not isinstance(returned, dict):
        raise TabError(f"{folder.name}: {function} must return a dict, and not {type(returned).__name__}.")
    return returned


@contextmanager
def blaming_the_author(folder: Path, function: str) -> Iterator[None]:
    """An exception in a user's own task is that user's mistake. In one of the corpus, it is ours."""
    try:
        yield
    except (TabError, MemoryError):
        raise
    except Exception as error:
        if not catalogue.is_own(folder):
            raise
        file, frames = str(folder / "task.py"), traceback.extract_tb(error.__traceback__)
        line = next((f":{frame.lineno}" for frame in reversed(frames) if frame.filename == file), "")
        raise TabError(f"{file}{line}: {function} raises {type(error).__name__}: {error}") from error

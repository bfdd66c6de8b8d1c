"""A user's own task. Its `task.yaml` needs only `outputs` and `cases`, and the rest is filled in here."""

from __future__ import annotations

import inspect
from pathlib import Path
from types import ModuleType
from typing import Any

import torch
from pydantic import ConfigDict, Field

from ascendbench.common.models import Model, validate
from ascendbench.common.textfiles import read_yaml
from ascendbench.corpus.building import built
from ascendbench.corpus.inputs import PointerTable
from ascendbench.corpus.spec import AS_VIEWS, FAR, Case, TaskSpec
from ascendbench.errors import TabError
from ascendbench.tolerance_classes import tolerances

_NO_SEMANTICS = "The function `oracle` in the task's `task.py` says what to compute."
_OUTPUT = {"about": "a result", "tolerance": "elementwise"}
# Every input is read once, and every output is written once.
_LEAST_WORK = {"bytes_read": "nbytes(*inputs.values())", "bytes_written": "nbytes(*outputs.values())"}


class _Outline(Model):
    """What the rest is derived from."""

    model_config = ConfigDict(extra="ignore")
    outputs: dict[str, dict[str, Any]] = Field(min_length=1)
    cases: list[Case] = Field(min_length=1)
    performance: list[Case] = []
    work: dict[str, Any] = {}


def own_spec(folder: Path, module: ModuleType) -> TaskSpec:
    path = folder / "task.yaml"
    document = read_yaml(path)
    if not isinstance(document, dict):
        raise TabError(f"{path} must hold `key: value` lines, with `outputs` and `cases` at least.")
    for section, stem in (("cases", "case"), ("performance", "performance")):
        if isinstance(document.get(section), list):
            document[section] = _with_ids(document[section], stem)
    outline = validate(_Outline, document, str(path))
    defaults = {
        "title": folder.name,
        "category": "own",
        "semantics": inspect.getdoc(module.oracle) or _NO_SEMANTICS,
        "ranges": {},
    }
    if "inputs" not in document:
        ours = [key for key, section in ((AS_VIEWS, "layouts"), (FAR, "pool")) if document.get(section)]
        defaults["inputs"] = _inputs(folder, module, outline.cases + outline.performance, ours)
    completed = {
        "outputs": {key: _OUTPUT | output for key, output in outline.outputs.items()},
        "work": _LEAST_WORK | outline.work,
    }
    spec = validate(TaskSpec, defaults | document | completed, str(path))
    for output in spec.outputs.values():
        tolerances().named(output.tolerance)
    return spec


def _with_ids(cases: list[Any], stem: str) -> list[Any]:
    return [{"id": f"{stem}_{n}", **case} if isinstance(case, dict) else case for n, case in enumerate(cases)]


def _inputs(folder: Path, module: ModuleType, cases: list[Case], ours: list[str]) -> dict[str, str]:
    """Each key that `build` returns for a public case, with the kind of its value."""
    kinds: dict[str, str] = {}
    for case in cases:
        for key, value in built(folder, module.build, case, None, ours).items():
            if value is not None or key not in kinds:
                kinds[key] = _kind(value)
    return kinds


def _kind(value: object) -> str:
    if isinstance(value, torch.Tensor | PointerTable):
        return "a tensor"
    return "None" if value is None else f"a Python {type(value).__name__}"

"""A task: its spec and the functions of its `task.py`."""

from __future__ import annotations

import functools
import importlib.util
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from ascendbench.common.files import digest
from ascendbench.corpus import catalogue
from ascendbench.corpus.building import arguments_of, blaming_the_author, built, require_dict
from ascendbench.corpus.catalogue import TaskName
from ascendbench.corpus.draw import Stream
from ascendbench.corpus.far import moved_far, moved_near
from ascendbench.corpus.formulas import evaluate
from ascendbench.corpus.inputs import Inputs, Outputs, copied, split
from ascendbench.corpus.layouts import as_views
from ascendbench.corpus.own_tasks import own_spec
from ascendbench.corpus.spec import (
    AS_VIEWS,
    CORPUS_FUNCTIONS,
    FAR,
    OWN_FUNCTIONS,
    Case,
    Span,
    TaskSpec,
    UpstreamPin,
    load_spec,
)
from ascendbench.errors import TabError
from ascendbench.store.digests import task_digest

# Huge pages make an oracle several times as fast at production sizes. torch reads this at its first tensor.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


@dataclass(frozen=True, eq=False)
class Task:
    id: str
    spec: TaskSpec
    module: ModuleType
    folder: Path
    # Of its files, and of the library code that they import.
    digest: str

    @property
    def is_own(self) -> bool:
        return catalogue.is_own(self.folder)

    @property
    def pin(self) -> UpstreamPin:
        if self.spec.upstream is None:
            raise TabError(f"{self.id} has no upstream kernel.")
        return self.spec.upstream

    def hidden_cases(self, secret: str, count: int) -> list[Case]:
        """None without ranges to draw them from."""
        return [self._hidden_case(secret, number) for number in range(count)] if self.spec.ranges else []

    def _hidden_case(self, secret: str, number: int) -> Case:
        stream = Stream(digest(self.id, "hidden", str(number), secret))
        params: dict[str, Any] = {}
        for name, choices in self.spec.ranges.items():
            values = choices.values if isinstance(choices, Span) else choices
            value = values[stream.integer(0, len(values))]
            params.update(value if isinstance(value, dict) else {name: value})
        if number % 2 and self.spec.has_free_layouts:
            params[AS_VIEWS] = True
        return Case(id=f"hidden_{number}", **params)

    @property
    def _our_keys(self) -> list[str]:
        return [key for key, section in ((AS_VIEWS, self.spec.layouts), (FAR, self.spec.pool)) if section]

    def arguments(self, case: Case) -> dict[str, Any]:
        """The arguments of `build`, defaults included."""
        return arguments_of(self.folder, self.module.build, case, self._our_keys)

    def build(self, case: Case, seed: str | None) -> Inputs:
        """The case's inputs, with None for those that it leaves out.

        Without a seed only their layout and what the host may read are meaningful.
        """
        inputs = built(self.folder, self.module.build, case, seed, self._our_keys)
        if unknown := inputs.keys() - self.spec.inputs.keys():
            raise TabError(
                f"{self.id}: build() returns {sorted(unknown)}, which task.yaml does not describe."
            )
        inputs = {key: inputs.get(key) for key in self.spec.inputs}
        if self.spec.is_as_views(case):
            inputs = as_views(self.spec.layouts, inputs)
        if self.spec.pool and self.spec.is_far(case):
            inputs = moved_far(self.spec.pool, inputs, self.id)
        return inputs

    def near(self, inputs: Inputs) -> Inputs:
        """A far case's inputs without their vacant rows, as the oracle and the formulas take them."""
        return moved_near(self.spec.pool, inputs, self.id)

    def outputs(self, inputs: Inputs) -> dict[str, torch.Tensor]:
        """The contract's outputs for these inputs, as tensors with a shape and a dtype but no memory."""
        layout = {}
        for key, output in self.spec.outputs.items():
            if output.when and not self.formula(output.when, inputs):
                continue
            if key not in self.spec.inputs:
                layout[key] = self._new_output(key, inputs)
            elif inputs[key] is not None:
                layout[key] = torch.empty(inputs[key].shape, dtype=inputs[key].dtype, device="meta")
        return layout

    def _new_output(self, key: str, inputs: Inputs) -> torch.Tensor:
        output = self.spec.outputs[key]
        shape, dtype = self.formula(output.shape, inputs), self.formula(output.dtype, inputs)
        try:
            return torch.empty([int(extent) for extent in shape], dtype=dtype, device="meta")
        except (TypeError, ValueError, RuntimeError):
            raise TabError(
                f"{self.id}: the output {key} has the shape {shape!r} and the dtype {dtype!r}, but it needs "
                "a tuple of sizes, such as `(n,)`, and a dtype of torch's."
            ) from None

    def expected(self, inputs: Inputs) -> Outputs:
        """The oracle's outputs, each a tensor or a `Partial`. The oracle may change its inputs."""
        inputs = self.near(inputs)
        with blaming_the_author(self.folder, "oracle()"):
            expected = require_dict(self.folder, "oracle()", self.module.oracle(copied(inputs)))
        shapes = {key: getattr(split(value)[0], "shape", None) for key, value in expected.items()}
        promised = {key: tensor.shape for key, tensor in self.outputs(inputs).items()}
        if shapes != promised:
            raise TabError(f"{self.id}: the oracle returns {shapes}, but task.yaml promises {promised}.")
        return expected

    def formula(self, text: str | None, names: dict[str, Any]) -> Any:
        return text and evaluate(text, names, self.id)


def import_file(name: str, path: Path) -> ModuleType:
    """Runs the file's current text: a cached `.pyc` can miss an edit made within the same second."""
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))
    return module


def load_task(name: TaskName) -> Task:
    """A task of the catalogue, or the one in any folder. It is loaded again once its files have changed."""
    folder = catalogue.locate(name)
    return _loaded(folder, task_digest(folder))


@functools.cache
def _loaded(folder: Path, content: str) -> Task:
    if catalogue.is_own(folder):
        module = _functions(folder, OWN_FUNCTIONS)
        spec = own_spec(folder, module)
    else:
        spec = load_spec(folder.name)
        module = _functions(folder, CORPUS_FUNCTIONS)
    return Task(folder.name, spec, module, folder, content)


def _functions(folder: Path, needed: tuple[str, ...]) -> ModuleType:
    try:
        module = import_file(f"ascendbench_task_{folder.name}", folder / "task.py")
    except Exception as error:
        raise TabError(f"{folder / 'task.py'} cannot be imported: {type(error).__name__}: {error}") from error
    if missing := [function for function in needed if not hasattr(module, function)]:
        raise TabError(f"{folder.name}: task.py does not define {', '.join(missing)}.")
    return module

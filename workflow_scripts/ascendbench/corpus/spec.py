"""The schema of `task.yaml`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, PositiveInt, model_validator

from ascendbench import paths
from ascendbench.common.models import Model, load_yaml

FinishingOp = Literal["argmax", "gather", "sum"]
# A power of two scales exactly in every float format.
METAMORPHIC_FACTOR = -4
# Keys of a case that are no arguments of `build`, in a task that has `layouts` and a `pool`, in that order.
AS_VIEWS, FAR = "as_views", "far"
# What `task.py` must define.
OWN_FUNCTIONS = ("build", "oracle")
CORPUS_FUNCTIONS = (*OWN_FUNCTIONS, "upstream")


class UpstreamPin(Model):
    package: str
    version: str
    path: str
    kernel: str
    launcher: str | None = None
    # Further symbols to vendor: `name` from the same file, or `path/to/file.py:name`.
    also: list[str] = []


class Output(Model):
    """`shape`, `dtype`, `narrowest` and `when` are formulas over the inputs; see `corpus.formulas`."""

    about: str
    tolerance: str
    # An input updated in place needs neither.
    shape: str | None = None
    dtype: str | None = None
    # The dtype of upstream's narrowest intermediate, where that is coarser than the output's.
    narrowest: str | None = None
    # How many trailing axes make up the row whose magnitude sets the absolute limit.
    row_axes: int = Field(default=1, ge=1)
    # The output exists only in the cases where this holds.
    when: str | None = None
    # The input that this output is a plain copy of by definition, so the audit does not call it a guess.
    copy_of: str | None = None


class Work(Model):
    """What any port must do, as formulas over a case's parameters, inputs and outputs."""

    vector_flops: str = "0"
    cube_flops: str = "0"
    # The dtype of the operands that the cube multiplies.
    cube_dtype: str | None = None
    bytes_read: str
    bytes_written: str


class Case(Model):
    """An id, and the keyword arguments of the task's `build`."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)
    id: str = Field(pattern=r"^[a-z0-9_]+$")

    @property
    def label(self) -> str:
        """A case that the secret drew is in no file, so its id alone would say nothing."""
        if not re.fullmatch(r"(hidden|between)_\d+", self.id):
            return self.id
        return f"{self.id} ({', '.join(f'{name}={value}' for name, value in self.params.items())})"

    @property
    def params(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Span(Model):
    """The integers min, min + step, ... up to max."""

    min: int
    max: int
    step: int = Field(default=1, ge=1)

    @property
    def values(self) -> range:
        return range(self.min, self.max + 1, self.step)

    @model_validator(mode="after")
    def _ordered(self) -> Span:
        if self.min > self.max:
            raise ValueError(f"min {self.min} is over max {self.max}")
        return self


class Relation(Model):
    """A metamorphic relation: changing the named inputs in one way changes the named outputs in that way."""

    # The axis of each whose order is reversed.
    permute: dict[str, int] = {}
    # Each is multiplied by METAMORPHIC_FACTOR.
    scale: list[str] = []

    @property
    def keys(self) -> list[str]:
        return [*self.permute, *self.scale]

    def __str__(self) -> str:
        if self.scale:
            return f"{', '.join(f'`{key}`' for key in self.scale)} multiplied by {METAMORPHIC_FACTOR}"
        return f"{', '.join(f'`{key}` (axis {axis})' for key, axis in self.permute.items())} in reverse order"

    @model_validator(mode="after")
    def _one_change(self) -> Relation:
        if bool(self.permute) == bool(self.scale):
            raise ValueError("a relation has either `permute` or `scale`")
        return self


class Like(Model):
    """An input that always has the strides of another."""

    like: str


# `rows` may have any stride on every axis but the last, `any` on every axis, and a list on the axes in it.
Layout = Literal["contiguous", "rows", "any", "described"] | list[int] | Like


class Pool(Model):
    """Caches that serving makes larger than 2^31 elements, and the inputs that index their rows."""

    # The first decides how many rows it takes.
    caches: list[str] = Field(min_length=1)
    # For each, a formula: by how much an index grows from one row to the next.
    indices: dict[str, str | int] = Field(min_length=1)
    # An index below this is padding.
    reserved: int = 0


class Exemption(Model):
    """Why a task is not `verified`."""

    status: Literal["ceiling-accepted", "blocked"]
    cause: str = Field(min_length=20)


class TaskSpec(Model):
    """Of any task. `corpus.own_tasks` fills in what a user's own task leaves out."""

    schema_version: Literal[1] = 1
    # Raised with any change that can alter a verdict or a time. See docs/scoring.md.
    version: PositiveInt = 1
    title: str
    category: str
    upstream: UpstreamPin | None = None
    # Where the pinned release calls the kernel or its launcher, as `path:line`, or else why it never does.
    callers: list[Annotated[str, Field(pattern=r"^\S+\.py:[1-9]\d*$")]] = []
    not_called: str | None = None
    semantics: str
    inputs: dict[str, str]
    layouts: dict[str, Layout] = {}
    pool: Pool | None = None
    outputs: dict[str, Output]
    host_readable: list[str] = []
    data_movement: bool = False
    finishing_ops: list[FinishingOp] = []
    # Checked on the first case.
    metamorphic: list[Relation] = []
    preconditions: list[str] = []
    notes: list[str] = []
    work: Work
    cases: list[Case] = Field(min_length=1)
    performance: list[Case] = []
    # Even empty, it asks for hidden sizes on the way to the performance cases. It sets parameters of those.
    between: dict[str, Any] | None = None
    # A hidden case draws each parameter from its span or list. A list of mappings draws several together.
    ranges: dict[str, Span | Annotated[list[Any], Field(min_length=1)]]
    exemption: Exemption | None = None

    @property
    def in_place(self) -> list[str]:
        """An input that is updated in place comes back under its own key."""
        return [key for key in self.outputs if key in self.inputs]

    def is_public(self, case: Case) -> bool:
        return case in self.cases or case in self.performance

    def is_as_views(self, case: Case) -> bool:
        return bool(self.layouts and case.params.get(AS_VIEWS))

    def is_far(self, case: Case) -> bool:
        return bool(self.pool and case.params.get(FAR))

    @property
    def has_free_layouts(self) -> bool:
        return any(layout in ("rows", "any") or isinstance(layout, list) for layout in self.layouts.values())

    def _serving_problems(self) -> Iterator[str]:
        likes = [layout.like for layout in self.layouts.values() if isinstance(layout, Like)]
        pooled = [*self.pool.caches, *self.pool.indices] if self.pool else []
        for section, keys in (("layouts", [*self.layouts, *likes]), ("pool", pooled)):
            yield from (f"{section} names no input {key!r}" for key in keys if key not in self.inputs)
        for key in likes:
            if isinstance(self.layouts.get(key), Like | None):
                yield f"an input is like {key!r}, which needs a layout of its own"
        if any(map(self.is_far, [self.cases[0], *self.performance])):
            yield f"neither the first case nor a performance case may be {FAR}"
        if self.callers and self.not_called:
            yield "a task has either `callers` or `not_called`"

    def _key_problems(self) -> Iterator[str]:
        ids = [case.id for case in self.cases + self.performance]
        yield from (f"case id {name!r} is repeated" for name in sorted(set(ids)) if ids.count(name) > 1)
        for key in self.host_readable:
            if key not in self.inputs:
                yield f"host_readable names no input {key!r}"
            if key in self.outputs:
                yield f"{key!r} is an output, so it cannot be host_readable"
        for key, output in self.outputs.items():
            if None in (output.shape, output.dtype) and key not in self.inputs:
                yield f"output {key!r} needs a shape and a dtype"
        changeable = {*self.inputs, *self.outputs} - set(self.host_readable)
        for key in (key for relation in self.metamorphic for key in relation.keys):
            if key not in changeable:
                yield f"metamorphic names {key!r}, which is no output and no input hidden from the host"

    @model_validator(mode="after")
    def _consistent(self) -> TaskSpec:
        if problems := [*self._key_problems(), *self._serving_problems()]:
            raise ValueError("; ".join(problems))
        return self


class CorpusSpec(TaskSpec):
    """Of a task under `tasks/`, which is checked against the kernel that it was cut from."""

    upstream: UpstreamPin


def load_spec(task_id: str) -> CorpusSpec:
    return load_yaml(CorpusSpec, paths.TASKS / task_id / "task.yaml")

"""The schema of a trace. It comes from a candidate's process, so every size in it is bounded.

A tensor is a view of a numbered buffer, which is why views need no steps. What is left for a step to say is
all that a host may do: set a constant, copy, apply a finishing op, and launch.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

from pydantic import Field, StrictFloat, StrictInt

from ascendbench.common.models import Model
from ascendbench.corpus.spec import FinishingOp
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import Kernel, Setting
from ascendbench.schemas.printed import Printed

MAX_STEPS = 10_000
MAX_KERNELS = 4096
MAX_CHOICES = 1024

Size = Annotated[StrictInt, Field(ge=0, lt=1 << 40)]
Extent = Annotated[StrictInt, Field(gt=-(1 << 31), lt=1 << 31)]
Name = Annotated[str, Field(max_length=200)]
DType = Literal[
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
    "float8_e4m3fn", "float8_e5m2", "float16", "bfloat16", "float32", "float64",
]  # fmt: skip


class View(Model):
    """The offset and the strides count elements."""

    buffer: Size
    dtype: DType
    offset: Size
    shape: list[Size] = Field(max_length=16)
    strides: list[Size] = Field(max_length=16)


class HostStep(Model):
    # In the solution.
    line: Size | None = None


class Constant(HostStep):
    """Fills a buffer with bytes that the host made, repeated if they are fewer."""

    op: Literal["constant"] = "constant"
    buffer: Size
    key: Name


class Copy(HostStep):
    """Broadcasts and casts as `Tensor.copy_` does."""

    op: Literal["copy"] = "copy"
    target: View
    source: View


class Finish(HostStep):
    op: Literal["finish"] = "finish"
    name: FinishingOp
    target: View
    operands: list[View] = Field(min_length=1, max_length=2)
    dims: list[Extent] = Field(max_length=16)


class Launch(HostStep):
    op: Literal["launch"] = "launch"
    # An index into the trace's kernels.
    kernel: Size
    grid: tuple[Extent, Extent, Extent]
    arguments: list[View | Annotated[StrictInt, Field(ge=-(1 << 63), lt=1 << 64)] | StrictFloat] = Field(
        max_length=512
    )
    all_blocks_parallel: bool = False


PlainStep = Annotated[Constant | Copy | Finish | Launch, Field(discriminator="op")]


class Choice(Model):
    config: dict[Name, Setting]
    steps: list[PlainStep] = Field(default=[], max_length=64)
    # Why a device's autotuner would pass this configuration over.
    dropped: str | None = None


class Tuned(HostStep):
    """An autotuned launch, with what each configuration would do."""

    op: Literal["tuned"] = "tuned"
    kernel: Name
    key: dict[Name, Setting]
    choices: list[Choice] = Field(min_length=1, max_length=MAX_CHOICES)
    restored: list[Name] = []
    findings: list[Finding] = Field(default=[], max_length=8)

    @property
    def usable(self) -> list[Choice]:
        return [choice for choice in self.choices if choice.dropped is None]

    def choice(self, variant: int) -> Choice:
        """With none usable, the first that compiled is still worth checking for correctness."""
        choices = self.usable or [choice for choice in self.choices if choice.steps][:1] or self.choices
        return choices[variant % len(choices)]


Step = Annotated[Constant | Copy | Finish | Launch | Tuned, Field(discriminator="op")]


class CaseTrace(Model):
    id: Name
    # Each buffer's bytes. The inputs' come first; the others start out unwritten.
    buffers: list[Size] = Field(default=[], max_length=MAX_STEPS)
    steps: list[Step] = Field(default=[], max_length=MAX_STEPS)
    outputs: dict[Name, View] = Field(default={}, max_length=64)
    # The host-readable inputs whose values it read, each with the first line that did.
    device_reads: dict[Name, Size | None] = Field(default={}, max_length=64)
    # The first line that prints or logs values which only kernels may see.
    prints_data_at: Size | None = None
    # Why the host code did not finish.
    failure: Finding | None = None

    def has_inputs(self, sizes: list[int]) -> bool:
        """Whether its first buffers have these sizes in bytes, as those of the case's inputs must."""
        return self.buffers[: len(sizes)] == sizes

    @property
    def tuned(self) -> list[Tuned]:
        return [step for step in self.steps if isinstance(step, Tuned)]

    @property
    def variants(self) -> int:
        """How many replays it takes to try every usable configuration of every autotuned launch."""
        return max([1, *(len(step.usable) for step in self.tuned)])

    def plain_steps(self, variant: int) -> Iterator[PlainStep]:
        for step in self.steps:
            yield from step.choice(variant).steps if isinstance(step, Tuned) else [step]

    def usable_launches(self) -> Iterator[Launch]:
        yield from launches_of(self.steps)
        yield from launches_of(item for step in self.tuned for choice in step.usable for item in choice.steps)

    def every_step(self) -> Iterator[PlainStep]:
        """The steps of all configurations, dropped ones included."""
        for step in self.steps:
            if isinstance(step, Tuned):
                for choice in step.choices:
                    yield from choice.steps
            else:
                yield step


class Trace(Model):
    schema_version: Literal[1] = 1
    kernels: list[Kernel] = Field(default=[], max_length=MAX_KERNELS)
    cases: list[CaseTrace] = Field(default=[], max_length=256)
    printed: list[Printed] = Field(default=[], max_length=258)


def launches_of(steps: Iterable[object]) -> Iterator[Launch]:
    return (step for step in steps if isinstance(step, Launch))


def views_of(step: PlainStep) -> list[View]:
    if isinstance(step, Copy):
        return [step.target, step.source]
    if isinstance(step, Finish):
        return [step.target, *step.operands]
    if isinstance(step, Launch):
        return [argument for argument in step.arguments if isinstance(argument, View)]
    return []

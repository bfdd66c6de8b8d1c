"""What the front end compiles for, and what receives its launches."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from ascendbench.chips import chip
from ascendbench.releases import PINNED, release
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import Kernel, Setting

if TYPE_CHECKING:
    import torch

Dialect = Literal["gpu", "ascend"]


@dataclass(frozen=True)
class Target:
    dialect: Dialect
    soc: str = ""
    cube_cores: int = 0
    vector_cores: int = 0
    # A GPU's compute capability, such as 90, where host code sees the NPU but kernels compile for that GPU.
    proxy_capability: int | None = None

    @staticmethod
    def of_chip(name: str, proxy_capability: int | None = None) -> Target:
        soc = chip(name)
        return Target("ascend", soc.name, soc.cube_cores, soc.vector_cores, proxy_capability)

    @property
    def is_a5(self) -> bool:
        return self.dialect == "ascend" and chip(self.soc).arch == "a5"

    @property
    def device_type(self) -> str:
        return "cuda" if self.dialect == "gpu" else "npu"


@dataclass
class Candidate:
    """One configuration of an autotuned launch."""

    config: dict[str, Setting]
    # Compiles it, and raises `Unusable` where a device's autotuner would pass it over.
    compile: Callable[[], Kernel]
    run: Callable[[], None]


@dataclass
class Tuning:
    kernel: str
    key: dict[str, Setting]
    candidates: list[Candidate]
    # The arguments that the autotuner zeroes or restores between its trial runs.
    restored: list[str] = field(default_factory=list)
    # About the way that the autotuner is declared.
    findings: list[Finding] = field(default_factory=list)


class Unusable(Exception):
    """A configuration cannot be used. `__cause__` is the compiler's error, if there is one."""


class Device(ABC):
    """Takes the place of a card: it either runs launches at once or records them."""

    # By kernel, the only autotune configurations that this device wants to be offered.
    pinned: Mapping[str, list[dict[str, Setting]]] = {}

    # Whether host code sees two sides, with a move between them as a copy. Scripts rely on that: they keep
    # `x` as the reference and let a kernel overwrite `x.npu()`. Otherwise every tensor is on the card.
    tells_host_from_card = False

    # Whether host code may capture a graph. Its replay reaches this device as launches.
    replays_graphs = False

    # Those of the kernels which it is given. The front end sets both.
    dialect: Dialect = "gpu"
    release_name = PINNED

    def folds(self, kernel: Kernel) -> bool:
        """Whether triton-ascend would now fold a launch's grid onto the cores, which lifts its limit."""
        variable = os.environ.get("TRITON_ALL_BLOCKS_PARALLEL")
        return release(self.release_name).grid.folds(kernel.ttir, kernel.options, variable)

    @abstractmethod
    def launch(
        self, kernel: Kernel, grid: tuple[int, int, int], arguments: Sequence[torch.Tensor | int | float]
    ) -> None:
        """Handle one launch."""

    @abstractmethod
    def tune(self, tuning: Tuning) -> None:
        """Handle one launch of an autotuned kernel, by running one or more of its candidates."""

    @abstractmethod
    def address_of(self, tensor: torch.Tensor) -> int:
        """What `data_ptr()` gives."""

    @abstractmethod
    def allocated(self, tensor: torch.Tensor) -> None:
        """`torch.empty` or one of its kin made this tensor."""

    def compiling(self) -> AbstractContextManager[None]:
        """Triton's front end works on a kernel inside this block."""
        return nullcontext()

    def reading(self, tensor: torch.Tensor, how: str) -> None:  # noqa: B027 (most devices allow it)
        """Python is about to see the tensor's values."""

    def refused(self, finding: Finding, *, droppable: bool) -> None:  # noqa: B027 (the error itself follows)
        """The front end is about to raise its error. An autotuner passes over a `droppable` one."""

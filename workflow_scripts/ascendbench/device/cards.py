"""The two kinds of card, as a worker sees them through torch."""

from __future__ import annotations

import importlib
import importlib.metadata
import os
import platform
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import torch

from ascendbench.chips import chip
from ascendbench.device.plan import Node, Row
from ascendbench.errors import HarnessFault
from ascendbench.frontend.adapters.base import Adapter
from ascendbench.frontend.adapters.choice import ascend_adapter, stock_adapter
from ascendbench.releases import releases
from ascendbench.schemas.measurement import DeviceBackend


class Card(ABC):
    device: str
    # A card's file in /dev is this and its number.
    _file_prefix: str
    # The environment variable that lists the cards which a job may use.
    _visible_variable: str

    def __init__(self, api: Any, adapter: Adapter) -> None:
        """It imports the card's software, and leaves the card alone."""
        self._api, self.adapter = api, adapter
        self.name = ""
        self._sweep: torch.Tensor | None = None

    def prepare(self, is_timing: bool) -> None:
        """Does beforehand what would otherwise be done on first use, while the card is held."""
        self.adapter.hash_itself()

    def open(self, index: int) -> None:
        # Not through ASCEND_RT_VISIBLE_DEVICES, which is unsupported while profiling.
        self._api.set_device(index)
        self.name = self._api.get_device_name(index)

    def synchronize(self) -> None:
        self._api.synchronize()

    def clear_l2(self) -> None:
        """Writing evicts the inputs. Reading then leaves clean lines, so a call pays for no write-back."""
        if self._sweep is None:
            elements = 2 * self._l2_bytes() // torch.float32.itemsize
            self._sweep = torch.empty(elements, dtype=torch.float32, device=self.device)
        self._sweep.zero_().sum()

    def describe(self) -> Node:
        common = {"python": platform.python_version(), "torch": str(torch.__version__)}
        return Node(chip=self.name, cards=self._card_names(), software=common | self._software())

    def _card_names(self) -> list[str]:
        """Slurm may hide the other cards, and then every job calls its own card number 0."""
        files = Path("/dev").glob(f"{self._file_prefix}[0-9]*")
        numbers = [path.name.removeprefix(self._file_prefix) for path in files if os.access(path, os.R_OK)]
        numbers.sort(key=lambda number: number.zfill(4))
        visible = re.findall(r"[\w-]+", os.environ.get(self._visible_variable, ""))
        count = self._api.device_count()
        for names in (numbers, visible):
            if len(names) == count:
                return names
        return [str(index) for index in range(count)]

    @abstractmethod
    def profiled(self, rows: list[Row]) -> AbstractContextManager[None]:
        """Adds what the device runs inside the block to `rows`, unless a profiler watches from outside."""

    @abstractmethod
    def profiled_name(self, compiled: Any) -> str: ...

    @abstractmethod
    def _l2_bytes(self) -> int: ...

    @abstractmethod
    def _software(self) -> dict[str, str]: ...


class Npu(Card):
    device = "npu"
    _file_prefix = "davinci"
    _visible_variable = "ASCEND_RT_VISIBLE_DEVICES"

    def __init__(self) -> None:
        try:
            self._package = importlib.import_module("torch_npu")
        except ImportError as error:
            advice = "Set device.python and device.environment for the node's Ascend software."
            raise HarnessFault(f"No Ascend card can be used here: {error}. {advice}") from error
        if not self._package.npu.is_available():
            raise HarnessFault("No Ascend card can be used here: torch_npu finds none.")
        super().__init__(self._package.npu, require_triton_ascend())

    def open(self, index: int) -> None:
        super().open(index)
        # As a setting, the name stands for the whole second generation.
        if self.name == "Ascend910B":
            raise HarnessFault("This card is a first-generation Ascend 910, on which Triton does not run.")

    def describe(self) -> Node:
        return super().describe().model_copy(update={"release": self.adapter.release.name})

    def profiled(self, rows: list[Row]) -> AbstractContextManager[None]:
        return nullcontext()

    def profiled_name(self, compiled: Any) -> str:
        # What CANN is given. `name` has the core type appended, in a way that differs between releases.
        return str(compiled.packed_metadata["kernel_name"])

    def _l2_bytes(self) -> int:
        return chip(self.name).l2_bytes

    def _software(self) -> dict[str, str]:
        return {
            "torch_npu": str(self._package.__version__),
            "cann": _cann_version(),
            "triton": _triton_version("triton-ascend"),
        }


class Gpu(Card):
    device = "cuda"
    _file_prefix = "nvidia"
    _visible_variable = "CUDA_VISIBLE_DEVICES"

    def __init__(self) -> None:
        if not torch.cuda.is_available():
            raise HarnessFault(f"No GPU can be used here: torch {torch.__version__} finds none.")
        super().__init__(torch.cuda, stock_adapter())

    def prepare(self, is_timing: bool) -> None:
        super().prepare(is_timing)
        if is_timing:
            # The profiler would import it as it starts, which takes seconds.
            importlib.import_module("torch._inductor.config")

    def describe(self) -> Node:
        major, minor = torch.cuda.get_device_capability()
        return super().describe().model_copy(update={"capability": 10 * major + minor})

    @contextmanager
    def profiled(self, rows: list[Row]) -> Iterator[None]:
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
            yield
        events = (event for event in profiler.events() or () if event.device_type.name == "CUDA")
        for event in sorted(events, key=lambda event: event.time_range.start):
            rows.append(Row(name=event.name, duration_us=event.time_range.elapsed_us()))

    def profiled_name(self, compiled: Any) -> str:
        return compiled.name

    def _l2_bytes(self) -> int:
        return torch.cuda.get_device_properties(torch.cuda.current_device()).L2_cache_size

    def _software(self) -> dict[str, str]:
        return {"triton": _triton_version("triton"), "cuda": str(torch.version.cuda)}


def card_for(backend: DeviceBackend) -> Card:
    return Npu() if backend == "npu" else Gpu()


def require_triton_ascend() -> Adapter:
    """The adapter for this Python's triton-ascend. A release that has none is refused."""
    try:
        return ascend_adapter()
    except HarnessFault as fault:
        raise HarnessFault(
            f"{sys.executable} cannot run ports on a card. {fault} Make an environment with torch_npu and "
            f"one of triton-ascend {', '.join(releases())}, and set device.python to its Python. "
            "docs/cluster.md lists the rest."
        ) from fault


def _triton_version(distribution: str) -> str:
    """triton-ascend 3.2.1 and 3.2.2 call their module 3.2.0, so the distribution is asked first."""
    with suppress(importlib.metadata.PackageNotFoundError):
        return importlib.metadata.version(distribution)
    return importlib.import_module("triton").__version__


def _cann_version() -> str:
    home = os.environ.get("ASCEND_HOME_PATH")
    records = sorted(Path(home).glob("*/ascend_*_install.info")) if home else []
    for path in records:
        if version := re.search(r"^version=(\S+)", path.read_text("utf-8", "replace"), re.MULTILINE):
            return version[1]
    return "unknown"

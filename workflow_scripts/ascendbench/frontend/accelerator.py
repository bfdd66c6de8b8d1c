"""`torch.cuda`, `torch.npu` and `torch_npu`, as host code uses them around a launch."""

from __future__ import annotations

import importlib.machinery
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from types import ModuleType, SimpleNamespace
from typing import Any

import torch

from ascendbench.frontend import driver
from ascendbench.frontend.patching import patched
from ascendbench.frontend.target import Target

_MEMORY_BYTES = 64 << 30


def _nothing(*args: Any, **kwargs: Any) -> None:
    """Launches finish before they return, so there is nothing to wait for or to free."""


class _Stream(nullcontext[None]):
    cuda_stream = npu_stream = 0
    synchronize = wait_stream = wait_event = record = wait = _nothing

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()

    def query(self) -> bool:
        return True


def _functions(target: Target) -> dict[str, Any]:
    major, minor = driver.GPU_CAPABILITY
    properties = SimpleNamespace(total_memory=_MEMORY_BYTES)
    if target.dialect == "ascend":
        vars(properties).update(
            name=target.soc, cube_core_num=target.cube_cores, vector_core_num=target.vector_cores
        )
    else:
        vars(properties).update(
            name="CPU executor",
            major=major,
            minor=minor,
            multi_processor_count=driver.GPU_PROCESSORS,
            warp_size=32,
            max_threads_per_multi_processor=2048,
        )
    answers = {
        "is_available": True,
        "is_bf16_supported": True,
        "device_count": 1,
        "current_device": 0,
        "is_current_stream_capturing": False,
        "_is_in_bad_fork": False,
        "get_device_name": properties.name,
        "get_device_properties": properties,
        "get_device_capability": (major, minor) if target.dialect == "gpu" else None,
        "mem_get_info": (_MEMORY_BYTES, _MEMORY_BYTES),
    }
    return {
        **{name: lambda *args, _answer=answer, **kwargs: _answer for name, answer in answers.items()},
        **dict.fromkeys(("synchronize", "empty_cache", "set_device", "set_stream", "init"), _nothing),
        **dict.fromkeys(("manual_seed", "manual_seed_all", "set_compile_mode"), _nothing),
        **dict.fromkeys(("device", "stream", "Stream", "Event", "current_stream", "default_stream"), _Stream),
    }


def _module(name: str, **members: Any) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(members, __spec__=importlib.machinery.ModuleSpec(name, None), __path__=[])
    return module


@contextmanager
def present(target: Target) -> Iterator[None]:
    if target.dialect == "gpu":
        with patched(torch.cuda, **_functions(target)):
            yield
        return
    # torch cannot undo this. It makes `torch.device("npu")` valid.
    torch.utils.rename_privateuse1_backend("npu")
    npu = _module("torch_npu.npu", **_functions(target))
    npu.utils = _module("torch_npu.npu.utils", **_functions(target))  # type: ignore[attr-defined]
    _module("torch_npu", npu=npu, __version__=torch.__version__.partition("+")[0])
    torch.npu = sys.modules["torch.npu"] = npu  # type: ignore[attr-defined]
    yield

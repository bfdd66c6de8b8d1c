"""`torch.cuda`, `torch.npu` and `torch_npu`, as host code uses them around a launch."""

from __future__ import annotations

import importlib.machinery
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import ModuleType, SimpleNamespace
from typing import Any

import torch

from ascendbench.common.patching import patched
from ascendbench.fake_device import driver
from ascendbench.fake_device.target import Target

TRANSFER = "torch_npu.contrib.transfer_to_npu"
_MEMORY_BYTES = 64 << 30
# What `torch.accelerator` offers under the same name.
_PORTABLE = ("synchronize", "empty_cache", "device_count", "current_stream", "set_stream")


def _nothing(*args: Any, **kwargs: Any) -> None:
    """Launches finish before they return, so there is nothing to wait for or to free."""


class Inert:
    """A stream, an event or a device guard."""

    cuda_stream = npu_stream = stream_id = 0
    synchronize = wait_stream = wait_event = wait = __exit__ = _nothing

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def __enter__(self) -> Inert:
        return self

    def record(self, stream: object = None) -> None:
        """Everything before it has finished."""

    def record_event(self, event: Inert | None = None) -> Inert:
        event = event or Inert()
        event.record()
        return event

    def query(self) -> bool:
        return True


def _answering(answer: object) -> Callable[..., Any]:
    return lambda *args, **kwargs: answer


def _functions(target: Target) -> dict[str, Any]:
    """Each is an object of its own: torch's compiler, when it is imported, refuses two names for one."""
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
    answers: dict[str, object] = {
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
        **dict.fromkeys(("memory_allocated", "max_memory_allocated"), 0),
        **dict.fromkeys(("memory_reserved", "max_memory_reserved"), 0),
    }
    if target.dialect == "ascend":
        answers["get_device_limit"] = {
            "cube_core_num": target.cube_cores,
            "vector_core_num": target.vector_cores,
        }
    idle = """synchronize empty_cache set_device set_stream init ipc_collect
    reset_peak_memory_stats reset_max_memory_allocated"""
    return {
        **{name: _answering(answer) for name, answer in (dict.fromkeys(idle.split()) | answers).items()},
        # The CPU's generator draws for the card too.
        **{name: partial(torch.default_generator.manual_seed) for name in ("manual_seed", "manual_seed_all")},
        "initial_seed": partial(torch.initial_seed),
        "get_rng_state": lambda device=None: torch.get_rng_state(),
        "set_rng_state": lambda state, device=None: torch.set_rng_state(state),
        "default_generators": (torch.default_generator,),
        **{name: type(name, (Inert,), {}) for name in ("device", "Stream", "Event")},
        **{name: _answering(Inert()) for name in ("stream", "current_stream", "default_stream")},
    }


def module(name: str, **members: Any) -> ModuleType:
    """Make an importable package of these members."""
    made = sys.modules[name] = ModuleType(name)
    vars(made).update(members, __spec__=importlib.machinery.ModuleSpec(name, None), __path__=[])
    return made


@contextmanager
def present(target: Target) -> Iterator[None]:
    functions = _functions(target)
    portable = {name: partial(functions[name]) for name in _PORTABLE}
    portable["current_device_index"] = partial(functions["current_device"])
    if target.dialect == "ascend":
        _install_npu(functions)
    on_cuda = functions if target.dialect == "gpu" else {}
    with patched(torch.accelerator, **portable), patched(torch.cuda, **on_cuda):
        yield


def _install_npu(functions: dict[str, Any]) -> None:
    # torch cannot undo this. It makes `torch.device("npu")` valid.
    torch.utils.rename_privateuse1_backend("npu")
    npu = sys.modules.get("torch.npu") or _import_torch_npu()
    # Modules that were imported under an earlier device hold on to these two.
    for owner in (npu, npu.utils):
        vars(owner).update(functions)


def _transfer(name: str) -> Any:
    """Importing `transfer_to_npu` makes `torch.cuda` mean the NPU."""
    if name != "transfer_to_npu":
        raise AttributeError(name)
    npu = sys.modules["torch_npu.npu"]
    vars(torch.cuda).update(
        {key: item for key, item in vars(npu).items() if callable(item) and key[0] != "_"}
    )
    for on_cuda, on_npu in (("is_cuda", "is_npu"), ("cuda", "npu")):
        setattr(torch.Tensor, on_cuda, getattr(torch.Tensor, on_npu))
    return module(TRANSFER)


def _import_torch_npu() -> ModuleType:
    amp = {
        name: partial(getattr(torch.amp, name), device_type="npu") for name in ("custom_fwd", "custom_bwd")
    }
    npu = module(
        "torch_npu.npu",
        utils=module("torch_npu.npu.utils"),
        amp=module("torch_npu.npu.amp", autocast=partial(torch.autocast, "npu"), **amp),
        is_initialized=_answering(True),
        get_amp_supported_dtype=lambda: [torch.float16, torch.bfloat16],
        **dict.fromkeys(("set_compile_mode", "set_option"), _nothing),
        **{name: SimpleNamespace(allow_hf32=False) for name in ("matmul", "conv")},
        config=SimpleNamespace(allow_internal_format=False),
    )
    module(
        "torch_npu",
        npu=npu,
        utils=module("torch_npu.utils"),
        contrib=module("torch_npu.contrib", __getattr__=_transfer),
        _inductor=module("torch_npu._inductor"),
        _C=module("torch_npu._C", _npu_getCurrentRawStream=_answering(0)),
        __version__=torch.__version__.partition("+")[0],
    )
    sys.modules.update({"torch.npu": npu, "torch.npu.amp": npu.amp, "torch.npu.utils": npu.utils})
    torch.npu = npu  # type: ignore[attr-defined]
    return npu

"""What `torch.cuda`, `torch.npu` and `torch.accelerator` offer to host code around a launch."""

from __future__ import annotations

import collections
import importlib.machinery
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

import torch

from ascendbench.common.patching import patched
from ascendbench.fake_device import capturing, driver, graphs, npu_names, tensor_types
from ascendbench.fake_device.lacking import LackingKernel, Partial, not_provided, refusing
from ascendbench.fake_device.target import Target

_MEMORY_BYTES = 64 << 30
_MEMORY_COUNTERS = "memory_allocated max_memory_allocated memory_reserved max_memory_reserved"
_IDLE = """empty_cache set_stream init ipc_collect reset_peak_memory_stats reset_max_memory_allocated
reset_max_memory_cached reset_accumulated_memory_stats set_per_process_memory_fraction"""
# What `torch.accelerator` offers under the same name.
_PORTABLE = f"""synchronize is_available device_count current_stream set_stream empty_cache memory_stats
reset_peak_memory_stats reset_accumulated_memory_stats {_MEMORY_COUNTERS}"""
# By its name there, what it offers under another.
_RENAMED = {
    "current_device_index": "current_device",
    "current_device_idx": "current_device",
    "set_device_index": "set_device",
    "set_device_idx": "set_device",
    "get_memory_info": "mem_get_info",
    "empty_host_cache": "empty_cache",
}


def synchronize(*args: Any, **kwargs: Any) -> None:
    """Launches finish before they return, so there is nothing to wait for."""
    capturing.wait_for_card("synchronize()")


class Inert(Partial):
    """A stream, an event or a device guard."""

    cuda_stream = npu_stream = stream_id = device_index = 0

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def __enter__(self) -> Inert:
        return self

    def wait(self, *args: Any, **kwargs: Any) -> None:
        """All work is done in order."""

    wait_stream = wait_event = reset = __exit__ = wait
    synchronize = synchronize

    def record(self, stream: object = None) -> None:
        """Everything before it has finished."""

    def record_event(self, event: Inert | None = None) -> Inert:
        event = event or Inert()
        event.record()
        return event

    def query(self) -> bool:
        return True

    def is_capturing(self) -> bool:
        return capturing.underway() is not None


class DeviceProperties(SimpleNamespace, Partial):
    pass


def answering(answer: object) -> Callable[..., Any]:
    return lambda *args, **kwargs: answer


def module(name: str, **members: Any) -> ModuleType:
    """Make an importable package of these members."""
    made = sys.modules[name] = ModuleType(name)
    vars(made).update(members, __spec__=importlib.machinery.ModuleSpec(name, None), __path__=[])
    return made


def functions(target: Target) -> dict[str, Any]:
    """Each is an object of its own: torch's compiler, when it is imported, refuses two names for one."""
    answers = {
        "is_available": True,
        "is_bf16_supported": True,
        "device_count": 1,
        "current_device": 0,
        "_is_in_bad_fork": False,
        "mem_get_info": (_MEMORY_BYTES, _MEMORY_BYTES),
        "memory_stats": collections.defaultdict(int),
        **dict.fromkeys(_MEMORY_COUNTERS.split(), 0),
        **dict.fromkeys(_IDLE.split()),
        **(_about_npu(target) if target.dialect == "ascend" else _about_gpu()),
    }
    return {
        **{name: answering(answer) for name, answer in answers.items()},
        **_random_functions(),
        **_stream_functions(target),
        **graphs.members(target),
        **tensor_types.of_card(target.device_type),
        "synchronize": partial(synchronize),
        "set_device": answering(None),
        "device": type("device", (Inert,), {}),
    }


def _about_npu(target: Target) -> dict[str, object]:
    cores = {"cube_core_num": target.cube_cores, "vector_core_num": target.vector_cores}
    return {
        "get_device_name": target.soc,
        "get_device_properties": DeviceProperties(name=target.soc, total_memory=_MEMORY_BYTES, **cores),
        "get_device_capability": None,
        "get_device_limit": cores,
        "get_soc_version": npu_names.soc_version(target.soc),
    }


def _about_gpu() -> dict[str, object]:
    major, minor = driver.GPU_CAPABILITY
    properties = DeviceProperties(
        name="CPU executor",
        total_memory=_MEMORY_BYTES,
        major=major,
        minor=minor,
        multi_processor_count=driver.GPU_PROCESSORS,
        warp_size=driver.GPU_WARP_SIZE,
        max_threads_per_multi_processor=2048,
    )
    return {
        "get_device_name": properties.name,
        "get_device_properties": properties,
        "get_device_capability": driver.GPU_CAPABILITY,
    }


def _random_functions() -> dict[str, Any]:
    """The CPU's generator draws for the card too."""
    return {
        "manual_seed": partial(torch.default_generator.manual_seed),
        "manual_seed_all": partial(torch.default_generator.manual_seed),
        "initial_seed": partial(torch.initial_seed),
        "get_rng_state": lambda device=None: torch.get_rng_state(),
        "set_rng_state": lambda state, device=None: torch.set_rng_state(state),
        "get_rng_state_all": lambda: [torch.get_rng_state()],
        "set_rng_state_all": lambda states: torch.set_rng_state(states[0]),
        "default_generators": (torch.default_generator,),
    }


def _stream_functions(target: Target) -> dict[str, Any]:
    stream = type("Stream", (Inert,), {"device": torch.device(target.device_type, 0)})
    only_stream = stream()
    return {
        "Stream": stream,
        **{name: type(name, (Inert,), {}) for name in ("Event", "StreamContext", "device_of")},
        **{name: answering(only_stream) for name in ("stream", "current_stream", "default_stream")},
    }


def _portable_classes(target: Target) -> dict[str, type]:
    def of_card(name: str) -> Callable[..., Any]:
        return lambda *args, **kwargs: getattr(getattr(torch, target.device_type), name)()

    class CardGenerator(torch._C.Generator):
        """It draws as the CPU's does."""

        device = torch.device(target.device_type, 0)
        get_offset = set_offset = refusing("The offset of a generator")
        graphsafe_get_state = graphsafe_set_state = refusing("The state of a generator in a graph")

    def generator(device: Any = "cpu") -> torch._C.Generator:
        return torch._C.Generator() if str(device).startswith("cpu") else CardGenerator()

    return {
        "Generator": _making(torch._C.Generator, generator),
        "Stream": _making(torch._C.Stream, of_card("Stream")),
        "Event": _making(torch._C.Event, of_card("Event")),
    }


def _making(real: type, make: Callable[..., Any]) -> type:
    """A class that passes for `real` in every check, and whose call is `make`."""

    class Passing(type(real)):  # type: ignore[misc]
        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            return (make if cls is stand_in else super().__call__)(*args, **kwargs)

        def __instancecheck__(cls, instance: object) -> bool:
            return issubclass(type(instance), cls)

        def __subclasscheck__(cls, other: type) -> bool:
            return (real if cls is stand_in else cls) in other.__mro__

    # pickle looks a class up in the module that it names.
    stand_in = Passing(real.__name__, (real,), {"__module__": "torch"})
    return stand_in


def _needs_cuda() -> NoReturn:
    """Each function of `torch.cuda` that we leave as it is comes here."""
    caller = sys._getframe(1).f_code.co_name
    raise LackingKernel(not_provided(f"This use of CUDA, in {caller},"))


@contextmanager
def present(target: Target, offered: dict[str, Any]) -> Iterator[None]:
    """`offered` are the target's `functions`."""
    portable = {
        **{name: partial(offered[name]) for name in _PORTABLE.split()},
        **{name: partial(offered[other]) for name, other in _RENAMED.items()},
        "get_device_capability": refusing("torch.accelerator.get_device_capability"),
        "device_index": type("device_index", (Inert,), {}),
        "Graph": type("Graph", (graphs.Graph,), {}),
        "current_accelerator": answering(torch.device(target.device_type)),
    }
    on_cuda = {**offered, "_lazy_init": _needs_cuda} if target.dialect == "gpu" else {}
    find_module = torch.get_device_module
    with (
        patched(torch.accelerator, **portable),
        patched(torch.cuda, **on_cuda),
        patched(torch, get_device_module=lambda device=None: find_module(device or target.device_type)),
        patched(torch, **_portable_classes(target)),
    ):
        yield

"""The package `torch_npu`, and `torch.npu`, which is a part of it."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

import torch

from ascendbench.common.patching import patched
from ascendbench.fake_device import npu_names
from ascendbench.fake_device.accelerator import Inert, answering, module
from ascendbench.fake_device.lacking import (
    LackingAttribute,
    LackingModule,
    lacking_attributes,
    lacking_name,
)

TRANSFER = "torch_npu.contrib.transfer_to_npu"
_NPU = "torch_npu.npu"
# The modules below `torch.npu` in which its functions are defined. Here each has them all.
_PARTS_OF_NPU = ("utils", "memory", "random", "streams", "graphs")


def name_the_device() -> None:
    """Makes `torch.device("npu")` valid. torch cannot undo this."""
    torch.utils.rename_privateuse1_backend("npu")


@contextmanager
def present(functions: dict[str, Any]) -> Iterator[None]:
    """The package stays after the block, since the modules that have imported it hold on to it."""
    if "torch.npu" not in sys.modules:
        _make_package(functions)
    npu = sys.modules["torch.npu"]
    with patched(npu, **functions), patched(npu.utils, **functions):
        yield


def part(name: str, **members: Any) -> ModuleType:
    """A new module of the package. Any name that it does not have is a named fault."""
    made = module(name, **{"__getattr__": lacking_attributes(name, npu_names.REAL.get(name)), **members})
    parent, _, last = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], last, made)
    return made


def missing_from_torch_npu(name: str) -> NoReturn:
    """A port may not use a native operator, so lacking one is no fault of ours in a grade."""
    if npu_names.is_operator(name):
        raise AttributeError(f"torch_npu.{name} is a native operator. Do its work in a Triton kernel.")
    raise lacking_name(LackingAttribute, "torch_npu", name, npu_names.REAL["torch_npu"])


def _make_package(functions: dict[str, Any]) -> None:
    part(
        "torch_npu",
        **npu_names.DTYPES,
        Format=npu_names.Format,
        __version__=torch.__version__.partition("+")[0],
        __getattr__=missing_from_torch_npu,
    )
    for name in ("utils", "_inductor"):
        part(f"torch_npu.{name}")
    part("torch_npu.contrib", __getattr__=_missing_from_contrib)
    part("torch_npu._C", _npu_getCurrentRawStream=answering(0), _NPUTaskGroupHandle=Inert)
    torch.npu = part(_NPU, **functions, **_only_on_npu())  # type: ignore[attr-defined]
    for name in _PARTS_OF_NPU:
        part(f"{_NPU}.{name}", **functions)
    part(
        f"{_NPU}.amp",
        autocast=partial(torch.autocast, "npu"),
        custom_fwd=partial(torch.amp.custom_fwd, device_type="npu"),
        custom_bwd=partial(torch.amp.custom_bwd, device_type="npu"),
    )
    for suffix in ("", ".amp", *(f".{name}" for name in _PARTS_OF_NPU)):
        sys.modules[f"torch.npu{suffix}"] = sys.modules[f"{_NPU}{suffix}"]
    sys.meta_path.append(_OtherModules())


def _only_on_npu() -> dict[str, Any]:
    return {
        **{name: answering(None) for name in ("set_compile_mode", "set_option", "host_empty_cache")},
        **{name: answering(0) for name in ("memory_cached", "max_memory_cached")},
        **{name: answering(True) for name in ("is_initialized", "is_jit_compile_false")},
        **{name: SimpleNamespace(allow_hf32=False) for name in ("matmul", "conv")},
        "config": SimpleNamespace(allow_internal_format=False),
        "get_amp_supported_dtype": lambda: [torch.float16, torch.bfloat16],
        "ExternalEvent": type("ExternalEvent", (Inert,), {}),
    }


def _missing_from_contrib(name: str) -> ModuleType:
    if f"torch_npu.contrib.{name}" == TRANSFER:
        _transfer_to_npu()
        return part(TRANSFER)
    raise lacking_name(LackingAttribute, "torch_npu.contrib", name, None)


def _transfer_to_npu() -> None:
    """Makes `torch.cuda` mean the NPU."""
    npu = vars(sys.modules[_NPU])
    public = {name: item for name, item in npu.items() if callable(item) and not name.startswith("_")}
    vars(torch.cuda).update(public, CUDAGraph=npu["NPUGraph"])
    for on_cuda, on_npu in (("is_cuda", "is_npu"), ("cuda", "npu")):
        setattr(torch.Tensor, on_cuda, getattr(torch.Tensor, on_npu))


class _OtherModules:
    """Finds each module of the package that is not there yet. All but one then fail to load, by name."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_ours = name.startswith(("torch_npu.", "torch.npu."))
        return ModuleSpec(name, self) if is_ours else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        if placeholder.__name__ == TRANSFER:
            return _transfer_to_npu()
        owner, _, name = placeholder.__name__.replace("torch.npu", _NPU).rpartition(".")
        raise lacking_name(LackingModule, owner, name, npu_names.REAL.get(owner))

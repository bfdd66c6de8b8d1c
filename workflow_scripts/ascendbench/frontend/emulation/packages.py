"""The packages that triton-ascend has from 3.2.1, made of whatever stands in for their members."""

from __future__ import annotations

import functools
import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from ascendbench.fake_device.accelerator import module
from ascendbench.frontend import current, spellings
from ascendbench.releases import Release
from ascendbench.schemas.findings import NotEmulated

CANN = "triton.language.extra.cann"


class Unemulated:
    """Stands for a function or an enum that the release has. It may be imported, and any use of it stops."""

    __triton_builtin__ = True

    def __init__(self, name: str, release: Release) -> None:
        self.__name__, self._release = name, release

    def __call__(self, *args: Any, _builder: Any = None, _semantic: Any = None, **kwargs: Any) -> NoReturn:
        error = NotEmulated.of(self.__name__, self._release.name)
        # Inside a kernel, the front end tells the device, with the line.
        if current.devices and _builder is None and _semantic is None:
            current.devices[-1].refused(error.finding, droppable=False)
        raise error

    def __getattr__(self, member: str) -> Unemulated:
        if member.startswith("_"):
            raise AttributeError(member)
        return Unemulated(f"{self.__name__}.{member}", self._release)

    def __deepcopy__(self, memo: object) -> Unemulated:
        return self


def child(name: str, **members: Any) -> ModuleType:
    """A new package, below one that is there."""
    parent, _, last = name.rpartition(".")
    setattr(importlib.import_module(parent), last, module(name, **members))
    return sys.modules[name]


def functions_of(owner: Any) -> dict[str, Any]:
    return {name: item for name, item in vars(owner).items() if name[0] != "_" and callable(item)}


def set_autotune(autotune: spellings.Autotune) -> None:
    import triton

    triton.autotune = triton.runtime.autotune = triton.runtime.autotuner.autotune = autotune


def add_helpers(release: Release) -> None:
    import triton

    child("triton.backends.ascend.testing", __getattr__=functools.partial(getattr, triton.testing))
    if (devices := "triton.tools.get_ascend_devices") not in release.names.removed_modules:
        child(devices, is_compile_on_910_95=False)


def add_cann(release: Release, extension: dict[str, Any], libdevice: dict[str, Any]) -> None:
    import triton.language as tl
    from triton.language.extra import libdevice as generic

    def unemulated(package: str, names: list[str]) -> dict[str, Any]:
        return {name: Unemulated(f"{package}.{name}", release) for name in names}

    listed = release.names.unemulated
    whole = list(functions_of(generic)) if release.names.whole_libdevice else []
    aliases = {"fast_expf": tl.exp, "fast_dividef": tl.fdiv, "flip": extension["flip"]}
    shared = {name: libdevice[name] for name in ("atan2", "finitef", "isfinited")}
    child(CANN)
    child(f"{CANN}.extension", **extension | shared | unemulated("extension", listed["extension"]))
    members = unemulated("libdevice", whole) | libdevice | aliases
    members |= unemulated("libdevice", listed["libdevice"])
    child(f"{CANN}.libdevice", **members)
    child("triton.language.extra.kernels", **unemulated("kernels", listed["kernels"]))
    # Its buffers belong to the scopes and copies of the extension.
    child("triton.extension")
    child("triton.extension.buffer")
    child("triton.extension.buffer.language", __getattr__=Unemulated("buffer.language", release).__getattr__)


def add_runtime(release: Release, plain: spellings.Autotune) -> None:
    """Importing it is what gives `triton.autotune` its hints."""
    set_autotune(spellings.before_the_import(plain, release))
    sys.meta_path.insert(0, _Runtime(release, plain))


class _Runtime:
    def __init__(self, release: Release, plain: spellings.Autotune) -> None:
        self._release, self._plain = release, plain

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_ours = name in (spellings.RUNTIME, f"{spellings.RUNTIME}.autotuner")
        return ModuleSpec(name, self, is_package=True) if is_ours else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, runtime: ModuleType) -> None:
        import triton

        triton.autotune = spellings.after_the_import(self._plain, self._release)
        lacking = self._release.names.unemulated.get("runtime", [])
        vars(runtime).update(
            {name: Unemulated(name, self._release) for name in lacking}, autotune=triton.autotune
        )

"""Stops Triton's JIT at TTIR and sends its launches to a `Device`.

Binding, specialisation and option checks stay Triton's own, so they fail as they would on a card.
"""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

from ascendbench.common.patching import patched
from ascendbench.fake_device.driver import Driver, only_backend_active
from ascendbench.fake_device.target import Device, Target
from ascendbench.frontend import current
from ascendbench.frontend.adapters.base import Adapter
from ascendbench.frontend.adapters.choice import stock_adapter
from ascendbench.frontend.bare_loads import BareLoads
from ascendbench.frontend.compile_errors import explain, verifiers_error
from ascendbench.frontend.compiled import Compiled
from ascendbench.processes.scratch import temporary_folder
from ascendbench.schemas.kernel import Kernel, setting
from ascendbench.ttir.types import UnreadableIR


class _Origin(NamedTuple):
    """What a kernel's TTIR was made from."""

    source: Any
    options: Any
    target: Any


# By TTIR.
_origins: dict[str, _Origin] = {}


@contextmanager
def launching_on(device: Device, target: Target) -> Iterator[None]:
    import triton.compiler
    from triton.runtime import driver

    driver.set_active(Driver(target))
    adapter = _adapter()
    device.dialect = "gpu" if target.proxy_capability else target.dialect
    device.release_name = adapter.release.name
    current.devices.append(device)
    try:
        with (
            patched(triton, compile=_compile),
            patched(triton.compiler, compile=_compile),
            only_backend_active("nvidia" if device.dialect == "gpu" else "ascend"),
            adapter.launching(),
        ):
            yield
    finally:
        current.devices.pop()


def _adapter() -> Adapter:
    """Code that has imported stock Triton by itself needs to load no front end."""
    return next(iter(current.adapters.values()), None) or stock_adapter()


def _compile(source: Any, target: Any = None, options: dict[str, Any] | None = None, **_: Any) -> Compiled:
    from triton.compiler import make_backend
    from triton.compiler.errors import CompileTimeAssertionFailure
    from triton.runtime import driver

    target = target or driver.active.get_current_target()
    backend = make_backend(target)
    parsed = backend.parse_options(dict(options or {}))
    bare_loads = BareLoads()
    try:
        source.hash()  # Triton finds the kernel's globals here, and refuses those that it cannot use.
        with current.devices[-1].compiling(), _adapter().watching_loads(bare_loads.note):
            ttir = _make_ttir(source, backend, parsed)
    except Exception as error:
        droppable = isinstance(error, CompileTimeAssertionFailure)
        current.devices[-1].refused(explain(error, source), droppable=droppable)
        raise
    defaults = vars(backend.parse_options({}))
    changed = {key: setting(value) for key, value in vars(parsed).items() if value != defaults[key]}
    compiled = Compiled(source, ttir, changed, parsed, _adapter().constants(source))
    _origins[ttir] = _Origin(source, parsed, target)
    compiled.kernel.bare_loads = bare_loads.numbers(ttir)
    return compiled


def optimised_ttir(text: str) -> str:
    """TTIR as triton-ascend's `ast_to_ttir` gives it, after the passes that a launch would run on it."""
    from triton.compiler import make_backend
    from triton.runtime import driver

    backend = make_backend(driver.active.get_current_target())
    optimise = _adapter().stages(backend, backend.parse_options({}))["ttir"]
    with temporary_folder() as folder:
        (folder / "kernel.ttir").write_text(text, "utf-8")
        try:
            return str(optimise(_adapter().parsed(folder / "kernel.ttir", backend), {"hash": ""}))
        except RuntimeError as error:
            raise UnreadableIR(f"Triton cannot read this TTIR: {error}") from error


def _make_ttir(source: Any, backend: Any, options: Any) -> str:
    module = _adapter().module(source, backend, options)
    try:
        return str(_adapter().stages(backend, options)["ttir"](module, {"hash": ""}))
    except RuntimeError as error:
        raise error from verifiers_error(module.verify)


def source_file_of(kernel: Kernel) -> Path | None:
    """For a kernel that this process has compiled."""
    origin = _origins.get(kernel.ttir)
    return Path(origin.source.fn.fn.__code__.co_filename) if origin else None


def with_constexpr(kernel: Kernel, name: str, value: int) -> Kernel | None:
    """A kernel that this process has compiled, with a constexpr changed. None if that is refused."""
    from triton.compiler import make_backend

    if kernel.ttir not in _origins:
        return None
    source, options, target = _origins[kernel.ttir]
    changed = _adapter().with_constant(source, name, value)
    try:
        with redirect_stdout(io.StringIO()):
            ttir = _make_ttir(changed, make_backend(target), options)
    except Exception:
        return None
    return kernel.model_copy(update={"ttir": ttir, "constexprs": {**kernel.constexprs, name: value}})

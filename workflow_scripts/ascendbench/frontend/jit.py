"""Stops Triton's JIT at TTIR and sends its launches to a `Device`.

Binding, specialisation and option checks stay Triton's own, so they fail as they would on a card.
"""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch

from ascendbench.common.patching import patched
from ascendbench.fake_device import capturing
from ascendbench.fake_device.driver import Driver, only_backend_active
from ascendbench.fake_device.target import Device, Target
from ascendbench.frontend import current
from ascendbench.frontend.adapters.base import Adapter
from ascendbench.frontend.adapters.choice import stock_adapter
from ascendbench.frontend.bare_loads import BareLoads
from ascendbench.frontend.compile_errors import explain, verifiers_error
from ascendbench.processes.scratch import temporary_folder
from ascendbench.schemas.kernel import Kernel, Setting, setting
from ascendbench.ttir.types import UnreadableIR

# By TTIR: the source, the options and the target that it was made from.
_origins: dict[str, tuple[Any, Any, Any]] = {}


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
    compiled = Compiled(source, ttir, changed, parsed)
    _origins[ttir] = source, parsed, target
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
    return Path(_origins[kernel.ttir][0].fn.fn.__code__.co_filename) if kernel.ttir in _origins else None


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


class Compiled:
    """What the JIT expects of a compiled kernel."""

    function = packed_metadata = None
    n_regs, n_spills, n_max_threads = 32, 0, 1024

    def __init__(self, source: Any, ttir: str, changed_options: dict[str, Setting], options: Any) -> None:
        function = source.fn
        self.src, self.name, self.asm = source, function.__name__, {"ttir": ttir}
        self.metadata = SimpleNamespace(**{**vars(options), "name": self.name, "shared": 1})
        constants = _adapter().constants(source)
        # Triton 3.2 launches without the constexprs, and 3.6 passes all. Its signature says which.
        passed = [
            (p.num, p.name, source.signature[p.name]) for p in function.params if p.name in source.signature
        ]
        self._leaves = [
            (position, path, name + "".join(f"[{step}]" for step in path), leaf_kind)
            for position, (number, name, kind) in enumerate(passed)
            for path, leaf_kind in _leaf_paths(kind)
            if (number, *path) not in constants
        ]
        self.kernel = Kernel(
            name=self.name,
            ttir=ttir,
            parameters=[part for _, _, name, kind in self._leaves for part in _parameter_names(name, kind)],
            constexprs={p.name: setting(constants.get((p.num,))) for p in function.params if p.is_constexpr},
            options=changed_options,
        )

    def _init_handles(self) -> None:
        """There is no binary to load."""

    def launch_metadata(self, *_: Any) -> None:
        return None

    def run(self, x: int, y: int, z: int, *rest: Any) -> None:
        # The stream, the function, two kinds of metadata and two hooks come before the arguments.
        self[x, y, z](*rest[6:])

    def __getitem__(self, grid: tuple[int, ...]) -> Any:
        def launch(*arguments: Any, stream: Any = None) -> None:
            leaves = []
            for position, path, _, kind in self._leaves:
                leaf = arguments[position]
                for step in path:
                    leaf = leaf[step]
                leaves += _parameter_values(leaf, kind)
            x, y, z = (extent.__index__() for extent in (*grid, 1, 1)[:3])
            capturing.launch(current.devices[-1], self.kernel, (x, y, z), leaves)

        return launch


def _leaf_paths(kind: Any) -> list[tuple[tuple[int, ...], str]]:
    if isinstance(kind, tuple):
        return [((index, *path), leaf) for index, item in enumerate(kind) for path, leaf in _leaf_paths(item)]
    return [((), kind)]


def _parameter_names(name: str, kind: str) -> list[str]:
    """Without TMA, a tensor descriptor made on the host is passed as its base and its fields."""
    if not kind.startswith("tensordesc"):
        return [name]
    fields = [
        f"{name}.{field}[{axis}]" for field in ("shape", "strides") for axis in range(kind.count(",") + 1)
    ]
    return [name, *fields, f"{name}.padding", *fields]


def _parameter_values(leaf: Any, kind: str) -> list[Any]:
    if kind.startswith("tensordesc"):
        fields = [*leaf.shape, *leaf.strides]
        return [*_parameter_values(leaf.base, ""), *fields, leaf.padding == "nan", *fields]
    if isinstance(leaf, torch.Tensor | int | float):
        return [leaf]
    # `triton.reinterpret` wraps a tensor to give it another dtype. Any other object gives an address.
    if isinstance(base := getattr(leaf, "base", None), torch.Tensor):
        return [base]
    return [leaf.data_ptr() if hasattr(leaf, "data_ptr") else leaf.item() if hasattr(leaf, "item") else leaf]

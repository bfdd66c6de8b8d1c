"""Stops Triton's JIT at TTIR and sends its launches to a `Device`.

Binding, specialisation and option checks stay Triton's own, so they fail as they would on a card.
"""

from __future__ import annotations

import dataclasses
import importlib
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch

from ascendbench.common.patching import patched
from ascendbench.fake_device.driver import Driver
from ascendbench.fake_device.target import Device, Target
from ascendbench.frontend.bare_loads import BareLoads
from ascendbench.frontend.compile_errors import explain, verifiers_error
from ascendbench.processes.scratch import temporary_folder
from ascendbench.schemas.kernel import Kernel, Setting
from ascendbench.ttir.types import UnreadableIR

# A JIT function keeps its compiled kernels from one device to the next, so they look the device up here.
_devices: list[Device] = []
# By TTIR: the source, the options and the target that it was made from.
_origins: dict[str, tuple[Any, Any, Any]] = {}


@contextmanager
def launching_on(device: Device, target: Target) -> Iterator[None]:
    import triton.compiler
    from triton.runtime import driver

    driver.set_active(Driver(target))
    device.dialect = "gpu" if target.proxy_capability else target.dialect
    _devices.append(device)
    try:
        with (
            patched(triton, compile=_compile),
            patched(triton.compiler, compile=_compile),
            patched(importlib.import_module("triton.runtime.jit"), os=_Os()),
        ):
            yield
    finally:
        _devices.pop()


class _Os:
    """Turns off triton-ascend's own check of the grid, for the device rules to report with the rest."""

    def getenv(self, key: str, default: str | None = None) -> str | None:
        return "1" if key == "TRITON_ALL_BLOCKS_PARALLEL" else os.getenv(key, default)

    def __getattr__(self, name: str) -> Any:
        return getattr(os, name)


def setting(value: object) -> Setting:
    value = getattr(value, "value", value)
    is_plain = (
        value is None
        or isinstance(value, bool | int | str)
        or (isinstance(value, float) and abs(value) < 1e308)
    )
    return value if is_plain else str(value)  # type: ignore[return-value]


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
        with _devices[-1].compiling(), bare_loads.watching() if target.backend == "npu" else nullcontext():
            ttir = _make_ttir(source, backend, parsed, target)
    except Exception as error:
        droppable = isinstance(error, CompileTimeAssertionFailure)
        _devices[-1].refused(explain(error, source), droppable=droppable)
        raise
    defaults = vars(backend.parse_options({}))
    changed = {key: setting(value) for key, value in vars(parsed).items() if value != defaults[key]}
    compiled = Compiled(source, ttir, changed, parsed)
    _origins[ttir] = source, parsed, target
    compiled.kernel.bare_loads = bare_loads.numbers(ttir)
    return compiled


def _context(backend: Any) -> Any:
    from triton._C.libtriton import ir

    context = ir.context()
    # A pool of threads would not survive a fork.
    if hasattr(context, "disable_multithreading"):
        context.disable_multithreading()
    ir.load_dialects(context)
    backend.load_dialects(context)
    return context


def optimised_ttir(text: str) -> str:
    """TTIR as triton-ascend's `ast_to_ttir` gives it, after the passes that a launch would run on it."""
    from triton._C.libtriton import ir
    from triton.compiler import make_backend
    from triton.runtime import driver

    backend, stages = make_backend(driver.active.get_current_target()), dict[str, Any]()
    backend.add_stages(stages, backend.parse_options({}))
    with temporary_folder() as folder:
        (folder / "kernel.ttir").write_text(text, "utf-8")
        try:
            module = ir.parse_mlir_module(str(folder / "kernel.ttir"), context := _context(backend))
            module.context = context
            return str(stages["ttir"](module, {"hash": ""}))
        except RuntimeError as error:
            raise UnreadableIR(f"Triton cannot read this TTIR: {error}") from error


def _make_ttir(source: Any, backend: Any, options: Any, target: Any) -> str:
    context, stages = _context(backend), dict[str, Any]()
    if target.backend == "npu":
        # With `debug`, this stage would also dump the module into the user's home folder.
        backend.add_stages(stages, dataclasses.replace(options, debug=False))
        module = source.make_ir(
            options, backend.get_codegen_implementation(), backend.get_module_map(), context
        )
    else:
        backend.add_stages(stages, options, source.language)
        functions = backend.get_codegen_implementation(options)
        module = source.make_ir(target, options, functions, backend.get_module_map(), context)
    try:
        return str(stages["ttir"](module, {"hash": ""}))
    except RuntimeError as error:
        raise error from verifiers_error(module)


def source_file_of(kernel: Kernel) -> Path | None:
    """For a kernel that this process has compiled."""
    return Path(_origins[kernel.ttir][0].fn.fn.__code__.co_filename) if kernel.ttir in _origins else None


def with_constexpr(kernel: Kernel, name: str, value: int) -> Kernel | None:
    """A kernel that this process has compiled, with a constexpr changed. None if that is refused."""
    from triton.compiler import ASTSource, make_backend

    if kernel.ttir not in _origins:
        return None
    source, options, target = _origins[kernel.ttir]
    changed = ASTSource(source.fn, source.signature, {**source.constants, name: value}, source.attrs)
    try:
        with redirect_stdout(io.StringIO()):
            ttir = _make_ttir(changed, make_backend(target), options, target)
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
        # Triton 3.2 keys constants by name and launches without constexprs; 3.6 keys by path and passes all.
        constants = {
            (function.arg_names.index(key),) if isinstance(key, str) else key: value
            for key, value in source.constants.items()
        }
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
            with torch._C.DisableTorchFunction():
                _devices[-1].launch(self.kernel, (x, y, z), leaves)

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

"""Puts the pinned release's native library under stock Triton 3.6's Python.

Stock Triton's own library refuses tiles that are no power of two, and cannot build Ascend's ops. The pinned
one does both, and writes the TTIR that the pinned adapter reads. Its builder differs in only a few methods.
"""

from __future__ import annotations

import importlib.util
import os
import re
import sys
from importlib.machinery import ExtensionFileLoader
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

from ascendbench.errors import HarnessFault
from ascendbench.fake_device.accelerator import module
from ascendbench.schemas.findings import NotEmulated

_NAME = "triton._C.libtriton"
# Triton imports these for its GPUs, and uses them for nothing else.
_FOR_GPUS = ("amd", "nvidia", "gluon_ir", "linear_layout")
# The builder's methods that have no counterpart, by what a kernel calls.
_LACKING = {
    "create_descriptor_gather": "A tensor descriptor's gather",
    "create_descriptor_scatter": "A tensor descriptor's scatter",
    "create_descriptor_reduce": "A tensor descriptor's atomic",
    "create_map_elementwise": "tl.map_elementwise",
    "create_dot_scaled": "tl.dot_scaled",
}


def lacking(what: str) -> NoReturn:
    raise NotEmulated.of(what, "3.6")


def load_under_stock_triton(toolchain: Path) -> None:
    if "triton" in sys.modules:
        raise HarnessFault("This process has a `triton` already, so it cannot emulate triton-ascend 3.6.")
    loader = ExtensionFileLoader(_NAME, str(toolchain / "triton/_C/libtriton.so"))
    spec = importlib.util.spec_from_file_location(_NAME, loader.path, loader=loader)
    assert spec
    library = sys.modules[_NAME] = importlib.util.module_from_spec(spec)
    loader.exec_module(library)
    bridge(library)

    import triton

    if not triton.__version__.startswith("3.6."):
        raise HarnessFault(
            f"Emulating triton-ascend 3.6 needs stock Triton 3.6, and not {triton.__version__}."
        )
    # For `libentry`, and the generator of autotune configurations.
    for name in ("runtime", "_C"):
        package = importlib.import_module(f"triton.{name}")
        package.__path__ = [*package.__path__, str(toolchain / "triton" / name)]


def library_file() -> Path:
    return Path(str(sys.modules[_NAME].__file__))


def bridge(library: Any) -> None:
    """Give the pinned library what Triton 3.6's Python asks of its own."""
    for name in _FOR_GPUS:
        setattr(library, name, module(f"{_NAME}.{name}", __getattr__=_placeholder))
    library.getenv = os.environ.get
    library.getenv_bool = _getenv_bool
    library.native_specialize_impl = _specialised
    _bridge_locations(library.ir)
    _bridge_ops(library.ir)


def _getenv_bool(name: str, default: bool) -> bool:
    return os.environ[name].lower() in ("1", "on", "true", "y", "yes") if name in os.environ else default


def _placeholder(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    return type(name, (), {})


def _bridge_locations(ir: Any) -> None:
    """3.6 names each value after its variable, which nothing here reads."""

    def create_loc(builder: Any, file: str, line: int, column: int) -> Any:
        before = builder.get_loc()
        builder.set_loc(file, line, column)
        made = builder.get_loc()
        builder.set_loc(before)
        return made

    ir.builder.create_loc = create_loc
    ir.builder.create_name_loc = lambda builder, name, inner=None: inner or builder.get_loc()
    ir.value.get_loc = ir.value.set_loc = lambda value, location=None: None


def _bridge_ops(ir: Any) -> None:
    builder = ir.builder
    make_range = builder.create_make_range
    splat = builder.create_splat
    histogram = builder.create_histogram
    descriptor = builder.create_make_tensor_descriptor

    def create_histogram(self: Any, values: Any, bins: int, mask: Any) -> Any:
        return histogram(self, values, bins) if mask is None else lacking("tl.histogram with a mask")

    def create_descriptor(self: Any, *arguments: Any) -> Any:
        if arguments[-1] != ir.PADDING_OPTION.PAD_ZERO:
            lacking("A tensor descriptor that pads with NaN")
        return descriptor(self, *arguments[:-1])

    builder.create_make_range = lambda self, kind, start, end: make_range(self, start, end)
    builder.create_splat = lambda self, kind, value: splat(self, value, _shape(kind))
    builder.create_unsplat = lambda self, tile: self.create_extract_scalar(
        tile, [self.get_int32(0) for _ in _shape(tile.get_type())]
    )
    builder.create_histogram = create_histogram
    builder.create_make_tensor_descriptor = create_descriptor
    # Both are hints. The pinned adapter fails on the first.
    builder.create_assume = lambda self, condition: None
    builder.get_disable_loop_licm_attr = builder.get_unit_attr
    for name, what in _LACKING.items():
        setattr(builder, name, lambda *_, what=what: lacking(what))
    ir.block.add_argument_at = lambda *_: lacking(_LACKING["create_map_elementwise"])
    ir.function.get_num_args = lambda function: len(function.type.param_types())
    ir.DESCRIPTOR_REDUCE_KIND = SimpleNamespace(**dict.fromkeys(("ADD", "MIN", "MAX", "AND", "OR", "XOR")))
    ir.ScaleDotElemTypeTY = SimpleNamespace(
        **dict.fromkeys(("E4M3", "E5M2", "E2M1", "BF16", "FP16"), "format")
    )


def _shape(kind: Any) -> list[int]:
    extents = re.match(r"tensor<((?:\d+x)*)", str(kind))
    assert extents
    return [int(extent) for extent in extents[1].split("x")[:-1]]


def _integer_kind(value: int) -> str:
    if -(1 << 31) <= value < 1 << 31:
        return "i32"
    return "u64" if value >= 1 << 63 else "i64"


def _specialised(backend: Any, argument: Any, is_const: bool, by_value: bool, align: bool) -> tuple[Any, Any]:
    """An argument's type, and what else of it a kernel is compiled for."""
    from triton._utils import canonicalize_dtype
    from triton.language import constexpr
    from triton.runtime.jit import JITCallable

    if argument is None or isinstance(argument, constexpr):
        return "constexpr", argument
    if isinstance(argument, bool | float):
        return "u1" if isinstance(argument, bool) else "fp32", None
    if isinstance(argument, int):
        if by_value and argument == 1:
            return "constexpr", 1
        kind = _integer_kind(argument)
        return kind, backend.get_int_specialization(argument, align=align) if by_value else None
    if hasattr(argument, "data_ptr"):
        kind = ("*k" if is_const else "*") + canonicalize_dtype(argument.dtype)
        return kind, backend.get_tensor_specialization(argument, align=align) if by_value else None
    if isinstance(argument, JITCallable):
        return "constexpr", argument.cache_key
    if isinstance(argument, tuple):
        parts = [_specialised(backend, item, is_const, by_value, align) for item in argument]
        make = getattr(type(argument), "_make", tuple)
        return make(kind for kind, _ in parts), make(key for _, key in parts)
    if hasattr(argument, "block_shape"):
        return f"tensordesc<{canonicalize_dtype(argument.base.dtype)}{list(argument.block_shape)}>", None
    raise TypeError(f"A kernel cannot take an argument of type {type(argument).__name__}.")

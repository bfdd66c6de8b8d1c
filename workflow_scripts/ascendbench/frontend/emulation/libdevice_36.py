"""`cann.libdevice` for Triton 3.6's language: the pinned release's own, called in the way that it expects.

Triton 3.2 hands a function the builder, and 3.6 an object with the language's rules, which holds the builder.
"""

from __future__ import annotations

import importlib.util
import math
from pathlib import Path
from types import ModuleType
from typing import Any

import triton.language as tl
from triton._C.libtriton import ir
from triton.language import core

from ascendbench.common.patching import patched
from ascendbench.frontend.emulation.native import library_file
from ascendbench.frontend.emulation.packages import functions_of
from ascendbench.frontend.emulation.semantic_36 import AscendSemantic

_FROM_MATH = "abs ceil cos div_rn erf exp exp2 fdiv floor fma log log2 rsqrt sin sqrt sqrt_rn umulhi"


class _TakingBuilders:
    """A module of the language, whose builtins take `_builder`."""

    def __init__(self, original: ModuleType) -> None:
        self._original = original
        self.builtin = self.extern = lambda function: function

    def __getattr__(self, name: str) -> Any:
        item = getattr(self._original, name)
        if not core.is_builtin(item):
            return item
        return lambda *args, _builder, **kwargs: item(*args, **kwargs, _semantic=AscendSemantic(_builder))


class _Functions:
    """The language's rules as functions, with the builder among the arguments."""

    def __getattr__(self, name: str) -> Any:
        def call(*args: Any, **kwargs: Any) -> Any:
            *operands, builder = (*args, *kwargs.values())
            assert isinstance(builder, ir.builder)
            return getattr(AscendSemantic(builder), name)(*operands)

        return call


def _taking_rules(function: Any) -> Any:
    @core.builtin
    def call(*args: Any, _semantic: Any = None) -> Any:
        return function(*map(_semantic.to_tensor, args), _builder=_semantic.builder)

    return call


def _in_fp32_for_bf16(function: Any) -> Any:
    @core.builtin
    def call(x: Any, _semantic: Any = None) -> Any:
        x = _semantic.to_tensor(x)
        widened = _semantic.cast(x, tl.float32) if x.dtype.is_bf16() else x
        return _semantic.cast(function(widened, _semantic=_semantic), x.dtype)

    return call


def _atan2(atan: Any) -> Any:
    @core.builtin
    def atan2(y: Any, x: Any, _semantic: Any = None) -> Any:
        rules = _semantic
        dtype = rules.to_tensor(x).dtype
        y, x = (rules.cast(rules.to_tensor(item), tl.float32) for item in (y, x))

        def where(condition: Any, one: Any, other: Any) -> Any:
            return rules.where(condition, rules.to_tensor(one), rules.to_tensor(other))

        slope = where(rules.equal(y, 0.0), 0.0, rules.truediv(y, x))
        turn = where(rules.less_than(x, 0.0), where(rules.less_than(y, 0.0), -math.pi, math.pi), 0.0)
        return rules.cast(rules.add(atan(slope, _semantic=rules), turn, False), dtype)

    return atan2


@core.builtin
def _is_finite(x: Any, _semantic: Any = None) -> Any:
    return _semantic.less_than(tl.abs(_semantic.cast(x, tl.float32), _semantic=_semantic), math.inf)


def members() -> dict[str, Any]:
    spec = importlib.util.spec_from_file_location("pinned_libdevice", _pinned_file())
    assert spec and spec.loader
    pinned = importlib.util.module_from_spec(spec)
    with patched(tl, core=_TakingBuilders(core), math=_TakingBuilders(tl.math), semantic=_Functions()):
        spec.loader.exec_module(pinned)
    found = {name: _taking_rules(function) for name, function in functions_of(pinned).items()}
    del found["set_element"]
    found |= {name: getattr(tl.math, name) for name in _FROM_MATH.split()}
    found |= {
        "tanh": _in_fp32_for_bf16(found["tanh"]),
        "atan2": _atan2(found["atan"]),
        "rint": found["nearbyint"],
    }
    return found | dict.fromkeys(("finitef", "isfinited"), _is_finite)


def _pinned_file() -> Path:
    return library_file().parent.parent / "language/extra/ascend/libdevice.py"

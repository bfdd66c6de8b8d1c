"""Where triton-ascend 3.6 gives the language's own ops another meaning than stock Triton does."""

from __future__ import annotations

from typing import Any

import triton
import triton.language as tl
from triton._C.libtriton import ir
from triton.language import core, standard
from triton.language.semantic import TritonSemantic


class AscendSemantic(TritonSemantic):
    def arange(self, start: Any, end: Any, *, ret_ty: Any = None) -> Any:
        """Of any length."""
        if not (isinstance(start, int) and isinstance(end, int) and 0 <= start < end < 1 << 31):
            return super().arange(start, end, ret_ty=ret_ty)
        kind = tl.block_type(tl.int32, [end - start])
        return self.tensor(self.builder.create_make_range(kind.to_ir(self.builder), start, end), kind)

    def _load_legacy(self, pointer: Any, mask: Any, other: Any, *rest: Any) -> Any:
        """Masked lanes are zero, and a bool stays the int8 that it is in memory."""
        if mask is not None and other is None:
            other = self.to_tensor(0.0 if pointer.type.scalar.element_ty.is_floating() else 0)
        is_bool = pointer.type.scalar.is_ptr() and pointer.type.scalar.element_ty == tl.int1
        if is_bool:
            pointer = self.cast(pointer, tl.pointer_type(tl.int8, pointer.type.scalar.address_space))
        loaded = super()._load_legacy(pointer, mask, other, *rest)
        loaded.holds_bools = is_bool
        return loaded

    def _load_block_pointer(
        self, pointer: Any, mask: Any, other: Any, checked: Any, padding: Any, *rest: Any
    ) -> Any:
        if checked and padding is None:
            padding = ir.PADDING_OPTION.PAD_ZERO
        return super()._load_block_pointer(pointer, mask, other, checked, padding, *rest)

    def logical_and(self, left: Any, right: Any) -> Any:
        return self.and_(self._truth(left), self._truth(right))

    def logical_or(self, left: Any, right: Any) -> Any:
        return self.or_(self._truth(left), self._truth(right))

    def not_(self, operand: Any) -> Any:
        """Of an integer, it turns every bit."""
        return self.invert(operand)

    def invert(self, operand: Any) -> Any:
        return super().invert(self._truth(operand) if getattr(operand, "holds_bools", False) else operand)

    def atomic_max(self, pointer: Any, *rest: Any) -> Any:
        is_float = pointer.type.scalar.element_ty.is_floating()
        return self._on_floats("max", pointer, *rest) if is_float else super().atomic_max(pointer, *rest)

    def atomic_min(self, pointer: Any, *rest: Any) -> Any:
        is_float = pointer.type.scalar.element_ty.is_floating()
        return self._on_floats("min", pointer, *rest) if is_float else super().atomic_min(pointer, *rest)

    def _on_floats(self, name: str, pointer: Any, value: Any, mask: Any, order: str, scope: str) -> Any:
        """One atomic, where a GPU takes two on the bits."""
        pointer, value, mask = self.atom_red_typechecking_impl(pointer, value, mask, name)
        handle = self.builder.create_atomic_rmw(
            getattr(ir.ATOMIC_OP, name.upper()),
            pointer.handle,
            value.handle,
            mask.handle,
            self._str_to_sem(order),
            self._str_to_scope(scope),
        )
        return self.tensor(handle, value.type)

    def _truth(self, value: Any) -> Any:
        return value if value.type.scalar.is_int1() else self.not_equal(value, 0)


@core.builtin
@tl.math._check_dtype(dtypes=["fp16", "fp32", "fp64"])
def exp(x: Any, _semantic: Any = None) -> Any:
    x = _semantic.to_tensor(x)
    return core.tensor(_semantic.builder.create_exp(x.handle), x.type)


@triton.jit
def _larger_or_nan(a, b):  # type: ignore[no-untyped-def]
    return core.maximum(a, b, propagate_nan=core.PropagateNan.ALL)


@core.builtin
def maximum_along(
    input: Any,
    axis: Any = None,
    return_indices: Any = False,
    return_indices_tie_break_left: Any = True,
    keep_dims: Any = False,
    propagate_nan: Any = core.PropagateNan.NONE,
    _semantic: Any = None,
    _generator: Any = None,
) -> Any:
    """`tl.max`, with its further argument."""
    if return_indices or core._unwrap_if_constexpr(propagate_nan) == core.PropagateNan.NONE:
        arguments = [input, axis, return_indices, return_indices_tie_break_left, keep_dims]
        return _generator.call_JitFunction(standard.max, [_as_argument(item) for item in arguments], {})
    if input.dtype.primitive_bitwidth < 32:
        input = _semantic.cast(input, tl.float32 if input.dtype.is_floating() else tl.int32)
    return core.reduce(input, axis, _larger_or_nan, keep_dims, _semantic=_semantic, _generator=_generator)


def _as_argument(item: Any) -> Any:
    return item if isinstance(item, core.tensor) else core.constexpr(item)

"""`cann.extension` for Triton 3.6's language, built with the pinned release's ops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import triton.language as tl
from triton.language import core

from ascendbench.frontend.emulation.native import lacking
from ascendbench.frontend.emulation.packages import CANN

_plain = core._unwrap_if_constexpr
_UNITS = {"cube", "vector"}
_BARRIERS = ("all_cube", "all_vector", "all")


class parallel(tl.range):
    # A kernel may use a class by its bare name only if the class seems to be the language's own.
    __module__ = f"{CANN}.extension"

    def __init__(self, *args: Any, bind_sub_block: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)


def _handles(items: Sequence[Any], semantic: Any) -> list[Any]:
    return [semantic.to_tensor(item).handle for item in items]


def _window(
    tile: Any, offsets: Any, sizes: Any, strides: Any, semantic: Any
) -> tuple[list[Any], list[int], list[int]]:
    sizes, strides = [_plain(size) for size in sizes], [_plain(stride) for stride in strides]
    if not 0 < len(tile.shape) == len(offsets) == len(sizes) == len(strides):
        raise ValueError("a slice needs an offset, a size and a stride for each axis of its tile")
    if min(sizes) < 1 or min(strides) < 0:
        raise ValueError("a slice's sizes must be at least 1, and its strides at least 0")
    return _handles(offsets, semantic), sizes, strides


def _axis(tile: Any, dim: Any) -> int:
    dim, rank = _plain(dim), len(tile.shape)
    if not (isinstance(dim, int) and -rank <= dim < rank):
        raise ValueError(f"dim={dim} is no axis of a tile of rank {rank}")
    return dim % rank


@core.builtin
def extract_slice(ful: Any, offsets: Any, sizes: Any, strides: Any, _semantic: Any = None) -> Any:
    offsets, sizes, strides = _window(ful, offsets, sizes, strides, _semantic)
    handle = _semantic.builder.create_extract_slice(ful.handle, offsets, sizes, strides)
    return core.tensor(handle, tl.block_type(ful.dtype, sizes))


@core.builtin
def insert_slice(ful: Any, sub: Any, offsets: Any, sizes: Any, strides: Any, _semantic: Any = None) -> Any:
    window = _window(ful, offsets, sizes, strides, _semantic)
    return core.tensor(_semantic.builder.create_insert_slice(ful.handle, sub.handle, *window), ful.type)


@core.builtin
def get_element(src: Any, indice: Any, _semantic: Any = None) -> Any:
    if not 0 < len(src.shape) == len(indice):
        raise ValueError("get_element needs an index for each axis of its tile")
    return core.tensor(
        _semantic.builder.create_extract_scalar(src.handle, _handles(indice, _semantic)), src.dtype
    )


@core.builtin
def flip(x: Any, dim: Any = -1, _semantic: Any = None) -> Any:
    return core.tensor(_semantic.builder.create_flip(x.handle, _axis(x, dim)), x.type)


@core.builtin
def sort(ptr: Any, dim: Any = -1, descending: Any = False, _semantic: Any = None) -> Any:
    if (axis := _axis(ptr, dim)) != len(ptr.shape) - 1:
        raise ValueError("only the last axis can be sorted")
    result = core.tensor(_semantic.builder.create_sort(ptr.handle, axis, bool(_plain(descending))), ptr.type)
    if ptr.dtype.is_int8() or ptr.dtype.is_int16():
        compile_hint(result, "overflow_mode", "saturate", _semantic=_semantic)
    return result


@core.builtin
def sort_last_axis(x: Any, dim: Any = None, descending: Any = False, _semantic: Any = None) -> Any:
    """For `tl.sort`. The pinned compiler takes minutes over the network that Triton would build."""
    return sort(x, -1 if _plain(dim) is None else dim, descending, _semantic=_semantic)


@core.builtin
def compile_hint(ptr: Any, hint_name: Any, hint_val: Any = None, _semantic: Any = None) -> None:
    builder, value = _semantic.builder, _plain(hint_val)
    if isinstance(value, bool):
        attribute = builder.get_bool_attr(value)
    elif not value:
        attribute = builder.get_unit_attr()
    elif isinstance(value, int):
        attribute = builder.get_int32_attr(value)
    elif isinstance(value, str):
        attribute = builder.get_str_attr(value)
    else:
        attribute = builder.get_i64_array_attr([_plain(item) for item in value])
    builder.create_annotation(ptr.handle, _plain(hint_name), attribute)


@core.builtin
def multibuffer(src: Any, size: Any, _semantic: Any = None) -> None:
    if _plain(size) != 2:
        raise ValueError("multibuffer takes only the size 2")
    compile_hint(src, "multi_buffer", 2, _semantic=_semantic)


@core.builtin
def cast(
    input: Any,
    dtype: Any,
    fp_downcast_rounding: Any = None,
    bitcast: Any = False,
    overflow_mode: Any = None,
    _semantic: Any = None,
) -> Any:
    source = _semantic.to_tensor(input)
    mode = _plain(overflow_mode)
    if mode not in (None, "trunc", "saturate"):
        raise ValueError(f"overflow_mode must be trunc or saturate, and not {mode}")
    if mode == "saturate" and not _plain(bitcast) and _narrows_unsigned(source.dtype, _plain(dtype)):
        # The chip saturates to or from an unsigned type only by way of a float.
        source = _semantic.cast(source, tl.float32)
    result = core.cast(source, dtype, fp_downcast_rounding, bitcast, _semantic=_semantic)
    if mode and not _plain(bitcast):
        compile_hint(result, "overflow_mode", mode, _semantic=_semantic)
    return result


def _narrows_unsigned(source: Any, target: Any) -> bool:
    narrows = source.is_int() and target.is_int() and source.int_bitwidth >= target.int_bitwidth
    return narrows and (source.is_int_unsigned() or target.is_int_unsigned())


def _synchronise(semantic: Any, op: str, who: str, event_id: Any) -> None:
    if isinstance(event_id, core.tensor):
        lacking(f"{op} with an event that is no constant")
    if _plain(event_id) not in range(16):
        raise ValueError("event_id must be from 0 to 15")
    semantic.builder.create_custom_op_for_inter_core_sync(op, who, _plain(event_id))


@core.builtin
def sync_block_all(mode: Any, event_id: Any, _semantic: Any = None) -> None:
    if _plain(mode) == "all_sub_vector":
        lacking("sync_block_all for all_sub_vector")
    if _plain(mode) not in _BARRIERS:
        raise ValueError(f"mode must be one of {', '.join(_BARRIERS)}, or all_sub_vector")
    _synchronise(_semantic, "sync_block_all", _plain(mode), event_id)


def _between_units(op: str) -> Any:
    @core.builtin
    def call(
        sender: Any,
        receiver: Any,
        event_id: Any,
        sender_pipe: Any = None,
        receiver_pipe: Any = None,
        _semantic: Any = None,
    ) -> None:
        if {_plain(sender), _plain(receiver)} != _UNITS:
            raise ValueError("of sender and receiver, one must be cube and the other vector")
        _synchronise(_semantic, op, _plain(sender), event_id)

    return call


@core.builtin
def index_select_simd(
    src: Any, dim: Any, index: Any, src_shape: Any, src_offset: Any, read_shape: Any, _semantic: Any = None
) -> Any:
    dim = _plain(dim)
    extents = [_plain(extent) for extent in read_shape]
    ranks_agree = len(src_shape) == len(src_offset) == len(extents)
    if not (ranks_agree and len(index.shape) == 1 and 0 <= dim < len(extents) - 1):
        raise ValueError(
            "index_select_simd takes a 1-D index, an axis before the last, and shapes of one rank"
        )
    shape = [_plain(index.shape[0]) if axis == dim else extent for axis, extent in enumerate(extents)]
    handle = _semantic.builder.create_index_select_simd(
        src.handle,
        index.handle,
        dim,
        _handles(src_shape, _semantic),
        _handles(src_offset, _semantic),
        extents,
        shape,
    )
    return core.tensor(handle, tl.block_type(src.type.element_ty, shape))


_NAMED = (
    parallel,
    extract_slice,
    insert_slice,
    get_element,
    flip,
    sort,
    compile_hint,
    multibuffer,
    cast,
    sync_block_all,
    index_select_simd,
)
MEMBERS = {item.__name__: item for item in _NAMED}
MEMBERS |= {op: _between_units(op) for op in ("sync_block_set", "sync_block_wait")}

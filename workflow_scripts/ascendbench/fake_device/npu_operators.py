"""The fused operators of `torch_npu` that kernel tests use as their reference, in plain PyTorch."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import torch
from torch import Tensor
from torch.nn import functional

from ascendbench.errors import OutOfReach
from ascendbench.fake_device import npu_names, npu_package, npu_testing

_INT8_MAX = 127
_EVERY_TOKEN = 2**31 - 1
# The sparse modes of attention: a band of the mask, all of it, and causal from either corner.
_BANDED, _WHOLE_MASK, _CAUSAL_FROM_TOP, _CAUSAL_FROM_BOTTOM = range(4)


def npu_rms_norm(x: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, Tensor]:
    axes = tuple(range(-gamma.dim(), 0))
    scale = (x.float().square().mean(axes, keepdim=True) + epsilon).rsqrt()
    return (x.float() * scale * gamma.float()).to(x.dtype), scale


def npu_gemma_rms_norm(x: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, Tensor]:
    return npu_rms_norm(x, 1 + gamma.float(), epsilon)


def npu_add_rms_norm(x1: Tensor, x2: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, ...]:
    total = x1 + x2
    return *npu_rms_norm(total, gamma, epsilon), total


def npu_silu(x: Tensor) -> Tensor:
    return functional.silu(x)


def npu_gelu(x: Tensor, *, approximate: str = "none") -> Tensor:
    return functional.gelu(x, approximate=approximate)


def npu_swiglu(x: Tensor, dim: int = -1) -> Tensor:
    gate, up = x.float().chunk(2, dim)
    return (functional.silu(gate) * up).to(x.dtype)


def npu_rotary_mul(x: Tensor, r1: Tensor, r2: Tensor, rotary_mode: str = "half") -> Tensor:
    if rotary_mode == "half":
        first, second = x.chunk(2, -1)
        rotated = torch.cat((-second, first), -1)
    elif rotary_mode == "interleave":
        rotated = torch.stack((-x[..., 1::2], x[..., ::2]), -1).flatten(-2)
    else:
        _out_of_reach("npu_rotary_mul", f" in the mode {rotary_mode!r}")
    return (x.float() * r1.float() + rotated.float() * r2.float()).to(x.dtype)


def npu_dynamic_quant(x: Tensor, *, smooth_scales: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """To int8, with a scale for each row."""
    smoothed = x.float() if smooth_scales is None else x.float() * smooth_scales.float()
    scale = smoothed.abs().amax(-1) / _INT8_MAX
    return (smoothed / scale[..., None]).nan_to_num().round().to(torch.int8), scale


def npu_scatter_nd_update_(x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    return x.index_put_(indices.long().unbind(-1), updates)


def npu_scatter_nd_update(x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    return npu_scatter_nd_update_(x.clone(), indices, updates)


def npu_dtype_cast(x: Tensor, dtype: torch.dtype | int) -> Tensor:
    if not isinstance(dtype, torch.dtype):
        _out_of_reach("npu_dtype_cast", " to a dtype of torch_npu")
    return x.to(dtype)


def npu_format_cast(x: Tensor, acl_format: int) -> Tensor:
    """A format changes how a card stores a tensor, not its values."""
    return x.clone()


def npu_fusion_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    head_num: int,
    input_layout: str,
    *,
    atten_mask: Tensor | None = None,
    scale: float = 1.0,
    keep_prob: float = 1.0,
    pre_tockens: int = _EVERY_TOKEN,
    next_tockens: int = _EVERY_TOKEN,
    sparse_mode: int = 0,
    **others: Any,
) -> tuple[Tensor]:
    """Only the first result: the softmax statistics that follow it serve the card's backward pass."""
    is_plain = keep_prob == 1 and all(setting is None for setting in others.values())
    if not is_plain or input_layout not in ("BNSD", "BSND") or sparse_mode > _CAUSAL_FROM_BOTTOM:
        _out_of_reach(
            "npu_fusion_attention",
            " beyond the layouts BNSD and BSND and sparse modes 0 to 3, with no dropout, bias or packing",
        )

    def heads_first(x: Tensor) -> Tensor:
        return x.transpose(1, 2) if input_layout == "BSND" else x

    q, k, v = (heads_first(x.float()) for x in (query, key, value))
    rows, columns = q.shape[2], k.shape[2]
    ahead = torch.arange(columns) - torch.arange(rows)[:, None]
    if atten_mask is None:
        visible = None
    elif sparse_mode == _BANDED:
        visible = ~atten_mask.bool() & (ahead <= next_tockens) & (ahead >= -pre_tockens)
    elif sparse_mode == _WHOLE_MASK:
        visible = ~atten_mask.bool()
    else:
        visible = ahead <= (0 if sparse_mode == _CAUSAL_FROM_TOP else columns - rows)
    out = functional.scaled_dot_product_attention(q, k, v, visible, scale=scale, enable_gqa=True)
    return (heads_first(out).to(query.dtype),)


def install(watched: Callable[[Callable[..., Any]], Any]) -> None:
    """`watched` wraps each operator, to see a fault that the script may catch."""

    def missing(name: str) -> Any:
        if not npu_names.is_operator(name):
            npu_package.missing_from_torch_npu(name)
        return watched(lambda *args, **kwargs: _out_of_reach(name))

    computed = {name: item for name, item in globals().items() if inspect.isfunction(item)}
    operators = {name: watched(_checked(item)) for name, item in computed.items() if name.startswith("npu_")}
    vars(sys.modules["torch_npu"]).update(operators, __getattr__=missing)
    npu_testing.install()


def _checked(operator: Callable[..., Any]) -> Callable[..., Any]:
    """The real operator may have arguments that ours lacks."""
    signature = inspect.signature(operator)

    @functools.wraps(operator)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            signature.bind(*args, **kwargs)
        except TypeError as error:
            _out_of_reach(operator.__name__, f" with these arguments ({error})")
        return operator(*args, **kwargs)

    return call


def _out_of_reach(name: str, how: str = "") -> NoReturn:
    raise OutOfReach(
        f"torch_npu.{name} is not supported by `tab exec`{how}: it is a native operator. "
        "Write it in plain PyTorch."
    )

"""The fused operators of `torch_npu` that kernel tests use as their reference, in plain PyTorch."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ascendbench.errors import HarnessFault
from ascendbench.fake_device.accelerator import module

_EVERY_TOKEN = 2**31 - 1


def npu_rms_norm(x: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, Tensor]:
    axes = tuple(range(-gamma.dim(), 0))
    scale = (x.float().square().mean(axes, keepdim=True) + epsilon).rsqrt()
    return (x.float() * scale * gamma.float()).to(x.dtype), scale


def npu_add_rms_norm(x1: Tensor, x2: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, ...]:
    total = x1 + x2
    return *npu_rms_norm(total, gamma, epsilon), total


def npu_swiglu(x: Tensor, dim: int = -1) -> Tensor:
    gate, up = x.float().chunk(2, dim)
    return (functional.silu(gate) * up).to(x.dtype)


def npu_rotary_mul(x: Tensor, r1: Tensor, r2: Tensor, rotary_mode: str = "half") -> Tensor:
    if rotary_mode == "half":
        first, second = x.chunk(2, -1)
        rotated = torch.cat((-second, first), -1)
    else:
        rotated = torch.stack((-x[..., 1::2], x[..., ::2]), -1).flatten(-2)
    return (x.float() * r1.float() + rotated.float() * r2.float()).to(x.dtype)


def npu_dtype_cast(x: Tensor, dtype: torch.dtype) -> Tensor:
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
    lacking = [name for name, setting in others.items() if setting is not None]
    if lacking or input_layout not in ("BNSD", "BSND") or keep_prob != 1 or sparse_mode not in range(4):
        raise HarnessFault(
            "torch_npu.npu_fusion_attention is supported by `tab exec` only for the layouts BNSD and BSND, "
            "sparse modes 0 to 3 and no dropout, bias or packed sequences."
        )
    q, k, v = (
        x.float().transpose(1, 2) if input_layout == "BSND" else x.float() for x in (query, key, value)
    )
    visible = None
    if atten_mask is not None:
        rows, columns = q.shape[2], k.shape[2]
        ahead = torch.arange(columns) - torch.arange(rows)[:, None]
        if sparse_mode >= 2:
            visible = ahead <= (0 if sparse_mode == 2 else columns - rows)
        else:
            in_band = (ahead <= next_tockens) & (ahead >= -pre_tockens)
            visible = ~atten_mask.bool() & (in_band | (sparse_mode == 1))
    out = functional.scaled_dot_product_attention(q, k, v, visible, scale=scale, enable_gqa=True)
    return ((out.transpose(1, 2) if input_layout == "BSND" else out).to(query.dtype),)


def install(watched: Callable[[Callable[..., Any]], Any]) -> None:
    """`watched` wraps each operator, to see a fault that the script may catch."""

    def lacking(name: str) -> Any:
        if not name.lstrip("_").startswith("npu_"):
            raise AttributeError(f"module 'torch_npu' has no attribute {name!r}")

        def operator(*args: Any, **kwargs: Any) -> None:
            raise HarnessFault(f"torch_npu.{name} is not supported by `tab exec`. Write it in plain PyTorch.")

        return watched(operator)

    operators = {name: watched(item) for name, item in globals().items() if name.startswith("npu_")}
    for name in ("Float", "Half", "BFloat16", "Long", "Int", "Short", "Char", "Byte", "Bool"):
        setattr(sys.modules["torch.npu"], f"{name}Tensor", partial(_on_card, getattr(torch, f"{name}Tensor")))
    testcase = module("torch_npu.testing.testcase", __getattr__=_test_case)
    vars(sys.modules["torch_npu"]).update(
        operators,
        __getattr__=lacking,
        testing=module("torch_npu.testing", testcase=testcase),
    )


def _on_card(make: Callable[..., Tensor], *args: Any) -> Tensor:
    return make(*args).cpu().to("npu")


def _test_case(name: str) -> Any:
    import unittest

    class TestCase(unittest.TestCase):
        def assertRtolEqual(self, x: Any, y: Any, prec: float = 1e-4, prec16: float = 1e-3) -> None:
            x, y = torch.as_tensor(x), torch.as_tensor(y)
            limit = prec16 if x.dtype in (torch.float16, torch.bfloat16) else prec
            torch.testing.assert_close(x, y, rtol=limit, atol=limit, equal_nan=True)

    if name not in ("TestCase", "run_tests"):
        raise AttributeError(name)
    return TestCase if name == "TestCase" else unittest.main

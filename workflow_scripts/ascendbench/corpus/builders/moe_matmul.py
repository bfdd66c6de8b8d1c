"""The matrix products of a mixture-of-experts layer, whose weights are `B[expert, n, k]`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import torch

from ascendbench.corpus.builders.moe_routing import aligned_blocks, choice_weights, choices, expert_map
from ascendbench.corpus.builders.quantisation import FP8, dequantise, quantised
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.formulas import distinct, nbytes
from ascendbench.corpus.inputs import Inputs


def operands(
    draw: Draw,
    rows: Sequence[int],
    weights: tuple[int, int, int],
    dtype: torch.dtype,
    quant: str | None,
    block_shape: list[int] | None,
    scale: float,
) -> Inputs:
    """`A[*rows, k]` and `B`, whose products are of about the size `scale`, and any scales of theirs.

    `quant` is None, `w8a16`, or `fp8` or `int8` followed by `_tensor`, `_channel` or `_block`.
    """
    _, n, k = weights
    if quant in (None, "w8a16"):
        inputs = {"A": draw.normal(*rows, k, dtype=dtype, std=scale)}
        if quant is None:
            return inputs | {"B": draw.normal(*weights, dtype=dtype, std=k**-0.5)}
        b, b_scale = quantised(draw, *weights, block=(1, k), dtype=torch.int8, size=k**-0.5)
        return inputs | {"B": b, "B_scale": b_scale}
    code_dtype = FP8 if quant.startswith("fp8") else torch.int8
    whole = quant.endswith("tensor")
    b_block = block_shape or [n if whole else 1, k]
    a, a_scale = quantised(
        draw, *rows, k, block=(rows[-1] if whole else 1, b_block[1]), dtype=code_dtype, size=scale
    )
    b, b_scale = quantised(draw, *weights, block=b_block, dtype=code_dtype, size=k**-0.5)
    return {"A": a, "B": b, "A_scale": a_scale, "B_scale": b_scale}


def real_values(inputs: Inputs, key: str, index: int | slice = slice(None)) -> torch.Tensor:
    """What `A[index]` or `B[index]` of `operands` stands for, in float64."""
    code, scale, block = inputs[key][index], inputs[f"{key}_scale"], inputs["block_shape"] or []
    if scale is None:
        return code.double()
    return dequantise(code, scale[index], block if key == "B" else block[1:])


def routing(
    draw: Draw, tokens: int, experts: int, topk: int, local: int, block_m: int, down: bool, idle: int = 0
) -> Inputs:
    """The tables of a fused product. The `down` projection has a row for each choice, and weighs it."""
    tables = aligned_blocks(choices(draw, tokens, experts, topk, idle), experts, block_m)
    tables["expert_ids"] = expert_map(draw, experts, local)[tables["expert_ids"]]
    return {
        **tables,
        "topk_weights": choice_weights(draw, tokens, topk),
        "mul_routed_weight": down,
        "top_k": 1 if down else topk,
        "block_size_m": block_m,
    }


def owners(
    sorted_token_ids: torch.Tensor | None, expert_ids: torch.Tensor, block_m: int, total: int
) -> torch.Tensor:
    """The expert of each of the `total` choices, or -1."""
    if sorted_token_ids is None:
        return expert_ids
    return expert_ids[sorted_token_ids.argsort()[:total] // block_m]


def routed_products(
    inputs: Inputs, a: torch.Tensor, apply: Callable[[int, torch.Tensor], torch.Tensor]
) -> torch.Tensor:
    """`[tokens, topk, n]`: `apply(expert, rows of a)` for each choice, and 0 where it is remote."""
    weights = inputs["topk_weights"].double()
    owner = owners(inputs["sorted_token_ids"], inputs["expert_ids"], inputs["block_size_m"], weights.numel())
    a = a.repeat_interleave(inputs["top_k"], dim=0)
    products = a.new_zeros(len(a), inputs["B"].shape[1])
    for expert in owner[owner >= 0].unique().tolist():
        products[owner == expert] = apply(expert, a[owner == expert])
    products = products.unflatten(0, weights.shape)
    return products * weights[..., None] if inputs["mul_routed_weight"] else products


def leading_bytes(count: int, *tensors: torch.Tensor | None) -> int:
    """The bytes of `count` entries along the first axis of each tensor, or of as many as it has."""
    return sum(nbytes(tensor[:count]) for tensor in tensors if tensor is not None)


def routed_bytes(
    owner: torch.Tensor,
    top_k: int,
    by_row: Sequence[torch.Tensor | None],
    by_expert: Sequence[torch.Tensor | None],
) -> int:
    """The bytes of the rows and of the experts that some local choice uses."""
    rows = int((owner >= 0).view(-1, top_k).any(-1).sum())
    return leading_bytes(rows, *by_row) + leading_bytes(distinct(owner), *by_expert)

"""The matrix products of a mixture-of-experts layer, whose weights are `B[expert, n, k]`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import torch

from ascendbench.corpus.builders.moe_routing import aligned_blocks, choice_weights, choices, expert_map
from ascendbench.corpus.builders.quantisation import FP8, dequantise, quantised
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.formulas import distinct, nbytes
from ascendbench.corpus.inputs import Inputs, Partial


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
    a_block = [rows[-1] if whole else 1, b_block[1]]
    a, a_scale = quantised(draw, *rows, k, block=a_block, dtype=code_dtype, size=scale)
    b, b_scale = quantised(draw, *weights, block=b_block, dtype=code_dtype, size=k**-0.5)
    return {"A": a, "B": b, "A_scale": a_scale, "B_scale": b_scale}


def with_scale_axes(inputs: Inputs, axes: Sequence[int]) -> Inputs:
    """`A_scale` and `B_scale` with only so many `axes` each. Those that go have length 1."""
    return inputs | {
        key: inputs[key].reshape(inputs[key].shape[:count])
        for key, count in zip(("A_scale", "B_scale"), axes, strict=True)
        if key in inputs
    }


def with_received_scales(inputs: Inputs, layout: str | None) -> Inputs:
    """`A_scale` as an all-to-all hands it over: `column_major`, or a sole scale `repeated` for each row."""
    if layout is None or (scale := inputs.get("A_scale")) is None:
        return inputs
    if layout == "repeated":
        return inputs | {"A_scale": scale.expand(*inputs["A"].shape[:-1], -1).contiguous()}
    return inputs | {"A_scale": scale.mT.contiguous().mT}


def real_values(inputs: Inputs, key: str, index: int | slice = slice(None)) -> torch.Tensor:
    """What `A[index]` or `B[index]` of `operands` stands for, in float64."""
    code = inputs[key][index]
    scale = inputs[f"{key}_scale"]
    block = inputs["block_shape"] or []
    if scale is None:
        return code.double()
    scale = scale.reshape(*scale.shape, *[1] * (inputs[key].ndim - scale.ndim))
    return dequantise(code, scale[index], block if key == "B" else block[1:])


def routing(
    draw: Draw,
    tokens: int,
    experts: int,
    topk: int,
    local: int,
    block_m: int,
    down: bool,
    idle: int = 0,
    omit_remote: bool = False,
    shuffled: bool = False,
) -> Inputs:
    """The tables of a fused product. The `down` projection has a row for each choice, and weighs it.

    `shuffled` lists each expert's choices in any order, as a sort by atomic counters does.
    """
    picked = choices(draw, tokens, experts, topk, idle).flatten()
    here = expert_map(draw, experts, local)
    order = draw.permutation(len(picked)) if shuffled else torch.arange(len(picked), dtype=torch.int32)
    tables = aligned_blocks((here[picked] if omit_remote else picked)[order], experts, block_m)
    # Padding has the number after the last choice's, and keeps it.
    choice_numbers = torch.cat([order, order.new_tensor([len(order)])])
    tables["sorted_token_ids"] = choice_numbers[tables["sorted_token_ids"]]
    if not omit_remote:
        tables["expert_ids"] = here[tables["expert_ids"]]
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
    places = (sorted_token_ids < total).nonzero()[:, 0]
    owner = expert_ids.new_full((total,), -1)
    owner[sorted_token_ids[places]] = expert_ids[places // block_m]
    return owner


def listed(sorted_token_ids: torch.Tensor | None, total: int) -> torch.Tensor:
    """Whether the tables hold each of the `total` choices."""
    numbers = torch.arange(total)
    return torch.isin(numbers, numbers if sorted_token_ids is None else sorted_token_ids)


def routed_products(
    inputs: Inputs, a: torch.Tensor, apply: Callable[[int, torch.Tensor], torch.Tensor]
) -> torch.Tensor:
    """`[tokens, topk, n]`: `apply(expert, rows of a)` for each choice, and 0 where it is remote."""
    a = a.repeat_interleave(inputs["top_k"], dim=0)
    owner = owners(inputs["sorted_token_ids"], inputs["expert_ids"], inputs["block_size_m"], len(a))
    products = a.new_zeros(len(a), inputs["B"].shape[1])
    for expert in owner[owner >= 0].unique().tolist():
        products[owner == expert] = apply(expert, a[owner == expert])
    products = products.unflatten(0, choice_shape(inputs))
    return products * inputs["topk_weights"].double()[..., None] if inputs["mul_routed_weight"] else products


def choice_shape(inputs: Inputs) -> tuple[int, ...]:
    """`(tokens, topk)`. Only a product with a row for each token goes without `topk_weights`."""
    weights = inputs["topk_weights"]
    return (len(inputs["A"]), inputs["top_k"]) if weights is None else tuple(weights.shape)


def where_listed(inputs: Inputs, products: torch.Tensor) -> torch.Tensor | Partial:
    """`routed_products` as an oracle's output, which is unspecified for choices that the tables omit."""
    defined = listed(inputs["sorted_token_ids"], products.shape[:2].numel())
    return products if defined.all() else Partial(products, defined.view(*products.shape[:2], 1))


def leading_bytes(count: int, *tensors: torch.Tensor | None) -> int:
    """The bytes of `count` entries along the first axis of each tensor, or of as many as it has."""
    return sum(nbytes(torch.atleast_1d(tensor)[:count]) for tensor in tensors if tensor is not None)


def routed_bytes(
    owner: torch.Tensor,
    top_k: int,
    by_row: Sequence[torch.Tensor | None],
    by_expert: Sequence[torch.Tensor | None],
) -> int:
    """The bytes of the rows and of the experts that some local choice uses."""
    rows = int((owner >= 0).view(-1, top_k).any(-1).sum())
    return leading_bytes(rows, *by_row) + leading_bytes(distinct(owner), *by_expert)

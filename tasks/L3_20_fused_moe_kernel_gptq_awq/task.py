import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders import moe_matmul
from ascendbench.corpus.builders.launching import triton_type


def build(
    draw: Draw,
    tokens: int,
    experts: int,
    topk: int,
    n: int,
    k: int,
    dtype: torch.dtype,
    bits: int = 4,
    group: int = 128,
    zero_points: bool = False,
    block_m: int = 64,
    down: bool = False,
    local: int | None = None,
    idle: int = 0,
    scale: float = 1,
    omit_remote: bool = False,
    shuffled: bool = False,
    has_weights: bool = True,
    weights_dtype: torch.dtype = torch.float32,
) -> Inputs:
    local = local or experts
    per_byte = 8 // bits
    step = 3 * k**-0.5 / 2**bits
    tables = moe_matmul.routing(
        draw, tokens, experts, topk, local, block_m, down, idle, omit_remote, shuffled
    )
    tables["topk_weights"] = tables["topk_weights"].to(weights_dtype) if has_weights or down else None
    zeros_shape = local, n // per_byte, k // group
    return {
        "A": draw.normal(tokens * topk if down else tokens, k, dtype=dtype, std=scale),
        "B": draw.integers(local, n, k // per_byte, high=256, dtype=torch.uint8),
        "B_scale": draw.uniform(local, n, k // group, low=0.4 * step, high=1.6 * step, dtype=dtype),
        "B_zp": draw.integers(*zeros_shape, high=256, dtype=torch.uint8) if zero_points else None,
        **tables,
        "use_int8_w8a16": bits == 8,
        "use_int4_w4a16": bits == 4,
        "block_shape": [0, group],
    }


def oracle(inputs: Inputs) -> Outputs:
    bits = 4 if inputs["use_int4_w4a16"] else 8

    def unpacked(packed: torch.Tensor, axis: int) -> torch.Tensor:
        if bits == 8:
            return packed.double()
        return torch.stack([packed % 16, packed // 16], axis + 1).flatten(axis, axis + 1).double()

    def linear(expert: int, rows: torch.Tensor) -> torch.Tensor:
        codes = unpacked(inputs["B"][expert], 1).unflatten(1, (-1, inputs["block_shape"][1]))
        zero = 2 ** (bits - 1) if inputs["B_zp"] is None else unpacked(inputs["B_zp"][expert], 0)[..., None]
        weight = (codes - zero) * inputs["B_scale"][expert].double()[..., None]
        return rows @ weight.flatten(1).T

    products = moe_matmul.routed_products(inputs, inputs["A"].double(), linear)
    return {"output": moe_matmul.where_listed(inputs, products)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    arguments = dict(inputs)
    config = {"BLOCK_SIZE_M": arguments.pop("block_size_m"), "GROUP_SIZE_M": 1, "SPLIT_K": 1}
    output = inputs["A"].new_empty((*moe_matmul.choice_shape(inputs), inputs["B"].shape[1]))
    kernels.invoke_fused_moe_wna16_triton_kernel(
        **arguments, C=output, config=config, compute_type=triton_type(kernels, output.dtype)
    )
    return {"output": output}

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders import moe_matmul
from ascendbench.corpus.builders.launching import triton_type
from ascendbench.corpus.builders.moe_routing import choices


def build(
    draw: Draw,
    tokens: int,
    experts: int,
    topk: int,
    n: int,
    k: int,
    dtype: torch.dtype,
    block_m: int = 64,
    down: bool = False,
    local: int | None = None,
    idle: int = 0,
    quant: str | None = None,
    block_shape: list[int] | None = None,
    bias: bool = False,
    naive: bool = False,
    scale: float = 1,
    omit_remote: bool = False,
    shuffled: bool = False,
    has_weights: bool = True,
    weights_dtype: torch.dtype = torch.float32,
    ids_dtype: torch.dtype = torch.int32,
    scale_axes: list[int] | None = None,
) -> Inputs:
    local = local or experts
    tables = moe_matmul.routing(
        draw, tokens, experts, topk, local, block_m, down, idle, omit_remote, shuffled
    )
    tables["topk_weights"] = tables["topk_weights"].to(weights_dtype) if has_weights or down else None
    if naive:
        tables |= {
            "sorted_token_ids": None,
            "expert_ids": choices(draw, tokens, local, topk, dtype=ids_dtype).flatten(),
            "num_tokens_post_padded": torch.tensor([tokens * topk * block_m], dtype=torch.int32),
        }
    scheme = quant or ""
    rows = tokens * topk if down else tokens
    operands = moe_matmul.operands(draw, [rows], (local, n, k), dtype, quant, block_shape, scale)
    return {
        **(moe_matmul.with_scale_axes(operands, scale_axes) if scale_axes else operands),
        **tables,
        "B_bias": draw.normal(local, n, dtype=dtype, std=scale) if bias else None,
        "compute_type": dtype,
        "use_fp8_w8a8": scheme.startswith("fp8"),
        "use_int8_w8a8": scheme.startswith("int8"),
        "use_int8_w8a16": scheme == "w8a16",
        "per_channel_quant": scheme.endswith("channel"),
        "block_shape": block_shape,
    }


def oracle(inputs: Inputs) -> Outputs:
    def linear(expert: int, rows: torch.Tensor) -> torch.Tensor:
        bias = 0 if inputs["B_bias"] is None else inputs["B_bias"][expert].double()
        return rows @ moe_matmul.real_values(inputs, "B", expert).T + bias

    products = moe_matmul.routed_products(inputs, moe_matmul.real_values(inputs, "A"), linear)
    return {"output": moe_matmul.where_listed(inputs, products)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    arguments = dict(inputs)
    block_m, dtype = arguments.pop("block_size_m"), arguments.pop("compute_type")
    # The engine's default tiles.
    if inputs["block_shape"]:
        tiles = *inputs["block_shape"], 32
    else:
        tiles = (32, 64, 1) if block_m == 16 else (64, 32, 8)
    names = "BLOCK_SIZE_M", "BLOCK_SIZE_N", "BLOCK_SIZE_K", "GROUP_SIZE_M"
    output = inputs["A"].new_empty((*moe_matmul.choice_shape(inputs), inputs["B"].shape[1]), dtype=dtype)
    kernels.invoke_fused_moe_triton_kernel(
        **arguments,
        C=output,
        config=dict(zip(names, (block_m, *tiles), strict=True)),
        compute_type=triton_type(kernels, dtype),
        use_int4_w4a16=False,
    )
    return {"output": output}

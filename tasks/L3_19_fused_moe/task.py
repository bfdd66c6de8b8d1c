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
) -> Inputs:
    local = local or experts
    tables = moe_matmul.routing(draw, tokens, experts, topk, local, block_m, down, idle)
    if naive:
        tables |= {
            "sorted_token_ids": None,
            "expert_ids": choices(draw, tokens, local, topk).flatten(),
            "num_tokens_post_padded": torch.tensor([tokens * topk * block_m], dtype=torch.int32),
        }
    scheme = quant or ""
    return {
        **moe_matmul.operands(
            draw, [tokens * topk if down else tokens], (local, n, k), dtype, quant, block_shape, scale
        ),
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

    return {"output": moe_matmul.routed_products(inputs, moe_matmul.real_values(inputs, "A"), linear)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    arguments = dict(inputs)
    block_m, dtype = arguments.pop("block_size_m"), arguments.pop("compute_type")
    # The engine's default tiles.
    if inputs["block_shape"]:
        tiles = *inputs["block_shape"], 32
    else:
        tiles = (32, 64, 1) if block_m == 16 else (64, 32, 8)
    names = "BLOCK_SIZE_M", "BLOCK_SIZE_N", "BLOCK_SIZE_K", "GROUP_SIZE_M"
    output = inputs["A"].new_empty((*inputs["topk_weights"].shape, inputs["B"].shape[1]), dtype=dtype)
    kernels.invoke_fused_moe_triton_kernel(
        **arguments,
        C=output,
        config=dict(zip(names, (block_m, *tiles), strict=True)),
        compute_type=triton_type(kernels, dtype),
        use_int4_w4a16=False,
    )
    return {"output": output}

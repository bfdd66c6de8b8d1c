import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders import moe_matmul
from ascendbench.corpus.builders.launching import thin_kernel

TILE = 64


def build(
    draw: Draw,
    rows: int,
    n: int,
    k: int,
    dtype: torch.dtype,
    experts: int = 3,
    quant: str | None = None,
    block_shape: list[int] | None = None,
    scale: float = 1,
    scale_layout: str | None = None,
) -> Inputs:
    scheme = quant or ""
    operands = moe_matmul.operands(draw, [rows], (experts, n, k), dtype, quant, block_shape, scale)
    return {
        **moe_matmul.with_received_scales(operands, scale_layout),
        "expert_id": draw.layout.integer(1, experts),
        "compute_type": dtype,
        "use_w8a8": scheme.startswith("fp8"),
        "use_w8a16": scheme == "w8a16",
        "per_act_token_quant": scheme.endswith("channel"),
        "block_shape": block_shape,
    }


def oracle(inputs: Inputs) -> Outputs:
    a, b = moe_matmul.real_values(inputs, "A"), moe_matmul.real_values(inputs, "B", inputs["expert_id"])
    return {"output": a @ b.T}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    a, b, a_scale, b_scale = (inputs[key] for key in ("A", "B", "A_scale", "B_scale"))
    rows, k = a.shape
    n = b.shape[1]
    output = a.new_empty((rows, n), dtype=inputs["compute_type"])
    thin_kernel(__file__, moe_mmk=kernels.moe_mmk)[cdiv(rows, TILE), cdiv(n, TILE)](
        *(a, b, output, a_scale, b_scale, inputs["expert_id"], rows, n, k, b.stride(1)),
        *((0, 0) if a_scale is None else a_scale.stride()),
        *((0, 0, 0) if b_scale is None else b_scale.stride()),
        *(inputs["block_shape"] or (0, 0)),
        *(inputs["use_w8a8"], inputs["use_w8a16"], inputs["per_act_token_quant"], TILE),
    )
    return {"output": output}

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial, cdiv
from ascendbench.corpus.builders import moe_matmul
from ascendbench.corpus.builders.launching import thin_kernel
from ascendbench.corpus.builders.moe_routing import expert_fill
from ascendbench.corpus.builders.sequences import filled

TILE = 64


def build(
    draw: Draw,
    experts: int,
    rows: int,
    n: int,
    k: int,
    dtype: torch.dtype,
    idle: int = 0,
    quant: str | None = None,
    block_shape: list[int] | None = None,
    scale: float = 1,
    scale_layout: str | None = None,
) -> Inputs:
    scheme = quant or ""
    operands = moe_matmul.operands(draw, [experts, rows], (experts, n, k), dtype, quant, block_shape, scale)
    operands = moe_matmul.with_received_scales(operands, scale_layout)
    counts = expert_fill(draw, experts, rows, idle)
    if scale_layout and (a_scale := operands.get("A_scale")) is not None:
        a_scale.masked_fill_(~filled(counts, a_scale.shape[1])[..., None], torch.nan)
    return {
        **operands,
        "C": draw.normal(experts, rows, n, dtype=dtype),
        "expert_num_tokens": counts,
        "use_fp8_w8a8": scheme.startswith("fp8"),
        "use_int8_w8a16": scheme == "w8a16",
        "per_act_token_quant": scheme.endswith("channel"),
        "block_shape": block_shape,
    }


def oracle(inputs: Inputs) -> Outputs:
    a, b = moe_matmul.real_values(inputs, "A"), moe_matmul.real_values(inputs, "B")
    real = filled(inputs["expert_num_tokens"], a.shape[1])
    return {"C": Partial(a @ b.mT, real[..., None])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    a, b, c, a_scale, b_scale = (inputs[key] for key in ("A", "B", "C", "A_scale", "B_scale"))
    experts, rows, n = c.shape
    kernel = thin_kernel(__file__, expert_triton_kernel=kernels.expert_triton_kernel)
    kernel[experts, cdiv(rows, TILE), cdiv(n, TILE)](
        *(a, b, c, a_scale, b_scale, inputs["expert_num_tokens"], rows, n, a.shape[2], b.stride(1)),
        *((0, 0, 0) if a_scale is None else a_scale.stride()),
        *((0, 0, 0) if b_scale is None else b_scale.stride()),
        *(inputs["block_shape"] or (0, 0)),
        *(inputs["use_fp8_w8a8"], inputs["use_int8_w8a16"], inputs["per_act_token_quant"], TILE),
    )
    return {"C": c}

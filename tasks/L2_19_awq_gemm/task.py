import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.awq import awq_dequantise, awq_weight


def build(
    draw: Draw,
    m: int,
    n: int,
    k: int,
    group_size: int | None = 128,
    split_k_iters: int = 8,
    scale: float = 1,
) -> Inputs:
    qweight, scales, qzeros = awq_weight(draw, k, n, group_size, torch.float16, k**-0.5)
    x = draw.normal(m, k, dtype=torch.float16, std=scale)
    return {
        "input": x,
        "qweight": qweight,
        "scales": scales,
        "qzeros": qzeros,
        "split_k_iters": split_k_iters,
    }


def oracle(inputs: Inputs) -> Outputs:
    weight = awq_dequantise(inputs["qweight"], inputs["scales"], inputs["qzeros"])
    return {"output": inputs["input"].double() @ weight}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.awq_gemm_triton(**inputs)}

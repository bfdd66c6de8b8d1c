import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.awq import awq_dequantise, awq_weight


def build(
    draw: Draw, k: int, n: int, dtype: torch.dtype, group_size: int | None = 128, scale: float = 0.02
) -> Inputs:
    qweight, scales, zeros = awq_weight(draw, k, n, group_size, dtype, scale)
    return {"qweight": qweight, "scales": scales, "zeros": zeros}


def oracle(inputs: Inputs) -> Outputs:
    return {"output": awq_dequantise(inputs["qweight"], inputs["scales"], inputs["zeros"])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.awq_dequantize_triton(**inputs)}

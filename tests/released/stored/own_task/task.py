import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs


def build(
    draw: Draw, rows: int, hidden: int, dtype: torch.dtype, scale: float = 1, eps: float = 1e-6
) -> Inputs:
    return {
        "input": draw.normal(rows, hidden, dtype=dtype, std=scale),
        "weight": draw.normal(hidden, dtype=dtype, mean=1, std=0.5),
        "eps": eps,
    }


def oracle(inputs: Inputs) -> Outputs:
    x = inputs["input"].double()
    scale = (x.square().mean(-1, keepdim=True) + inputs["eps"]).rsqrt()
    return {"output": x * scale * inputs["weight"].double()}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.rms_norm(**inputs)}

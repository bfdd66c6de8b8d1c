import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.activations import activations


def build(
    draw: Draw,
    m: int,
    n: int,
    k: int,
    dtype: torch.dtype,
    has_bias: bool = False,
    transposed_b: bool = True,
    scale: float = 1,
    pad: int = 0,
) -> Inputs:
    a = activations(draw, m, k, dtype=dtype, scale=scale, pad=pad)
    stored_shape = (n, k) if transposed_b else (k, n)
    b = draw.normal(*stored_shape, dtype=dtype, std=k**-0.5)
    bias = draw.normal(n, dtype=dtype, std=scale) if has_bias else None
    return {"a": a, "b": b.T if transposed_b else b, "bias": bias}


def oracle(inputs: Inputs) -> Outputs:
    product = inputs["a"].double() @ inputs["b"].double()
    return {"output": product if inputs["bias"] is None else product + inputs["bias"].double()}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.matmul_persistent(**inputs)}

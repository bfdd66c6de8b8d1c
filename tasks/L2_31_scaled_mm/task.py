import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.quantisation import codes, dequantise, scales


def build(
    draw: Draw,
    m: int,
    n: int,
    k: int,
    dtype: torch.dtype,
    out_dtype: torch.dtype,
    per_token: bool = True,
    per_channel: bool = True,
    has_bias: bool = False,
    transposed_weight: bool = True,
    scale: float = 1,
    bare_scalars: bool = False,
) -> Inputs:
    sole = () if bare_scalars else (1,)
    a_scale_shape = (m, 1) if per_token else sole
    b_scale_shape = (n, 1) if per_channel else sole
    stored_shape = (n, k) if transposed_weight else (k, n)
    weight = codes(draw, *stored_shape, dtype=dtype)
    return {
        "input": codes(draw, m, k, dtype=dtype),
        "weight": weight.T if transposed_weight else weight,
        "scale_a": scales(draw, *a_scale_shape, dtype=dtype, size=scale),
        "scale_b": scales(draw, *b_scale_shape, dtype=dtype, size=k**-0.5),
        "out_dtype": out_dtype,
        "bias": draw.normal(n, dtype=out_dtype, std=scale / 2) if has_bias else None,
    }


def oracle(inputs: Inputs) -> Outputs:
    a = dequantise(inputs["input"], inputs["scale_a"].view(-1, 1))
    b = dequantise(inputs["weight"], inputs["scale_b"].view(1, -1))
    return {"output": a @ b + (0 if inputs["bias"] is None else inputs["bias"].double())}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.triton_scaled_mm(**inputs)}

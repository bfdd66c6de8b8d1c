import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs


def build(
    draw: Draw,
    batch: int,
    m: int,
    n: int,
    k: int,
    dtype: torch.dtype,
    interleaved_a: bool = False,
    transposed_b: bool = False,
    scale: float = 1,
) -> Inputs:
    a = draw.normal(*((m, batch) if interleaved_a else (batch, m)), k, dtype=dtype, std=scale)
    b = draw.normal(batch, *((n, k) if transposed_b else (k, n)), dtype=dtype, std=k**-0.5)
    return {"a": a.transpose(0, 1) if interleaved_a else a, "b": b.mT if transposed_b else b}


def oracle(inputs: Inputs) -> Outputs:
    return {"output": inputs["a"].double() @ inputs["b"].double()}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.bmm_batch_invariant(**inputs)}

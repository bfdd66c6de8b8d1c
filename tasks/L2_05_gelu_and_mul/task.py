import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs


def build(
    draw: Draw, tokens: int, hidden: int, dtype: torch.dtype, scale: float = 2, shift: float = 0
) -> Inputs:
    return {"hidden_states": draw.normal(tokens, 2 * hidden, dtype=dtype, std=scale, mean=shift)}


def oracle(inputs: Inputs) -> Outputs:
    gate, up = inputs["hidden_states"].double().chunk(2, dim=-1)
    return {"output": gate * torch.special.ndtr(gate) * up}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.gelu_and_mul_triton(**inputs)[0]}

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs


def build(
    draw: Draw,
    tokens: int,
    hidden: int,
    dtype: torch.dtype,
    scale: float = 2,
    shift: float = 0,
    gates: list[float] | None = None,
) -> Inputs:
    hidden_states = draw.normal(tokens, 2 * hidden, dtype=dtype, std=scale, mean=shift)
    # The tanh form is 10% off at a gate of -3 and more below it. Far below, 1 + erf cancels in fp32.
    if gates:
        hidden_states[:, :hidden] = draw.uniform(tokens, hidden, low=gates[0], high=gates[1])
    return {"hidden_states": hidden_states}


def oracle(inputs: Inputs) -> Outputs:
    gate, up = inputs["hidden_states"].double().chunk(2, dim=-1)
    return {"output": gate * torch.special.ndtr(gate) * up}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.gelu_and_mul_triton(**inputs)[0]}

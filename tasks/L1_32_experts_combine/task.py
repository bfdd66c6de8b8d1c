import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs


def build(
    draw: Draw, tokens: int, hidden: int, dtype: torch.dtype, topk: int | None = 2, scale: float = 1
) -> Inputs:
    routed_shape = (tokens, topk, hidden) if topk else (tokens, hidden)
    return {
        "moe_hidden_states": draw.normal(*routed_shape, dtype=dtype, std=scale),
        "mlp_hidden_states": draw.normal(tokens, hidden, dtype=dtype, std=scale),
    }


def oracle(inputs: Inputs) -> Outputs:
    shared = inputs["mlp_hidden_states"].double()
    routed = inputs["moe_hidden_states"].double().view(len(shared), -1, shared.shape[1])
    return {"output": (routed.sum(1) + shared) / 2**0.5}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.experts_combine_triton(**inputs)}

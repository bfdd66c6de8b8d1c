import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.activations import activations


def build(
    draw: Draw, rows: int, vocab: int, dtype: torch.dtype, cap: float = 30.0, scale: float = 20, pad: int = 0
) -> Inputs:
    logits = activations(draw, rows, vocab, dtype=dtype, scale=scale, pad=pad)
    return {"full_logits": logits, "final_logit_softcapping": cap}


def oracle(inputs: Inputs) -> Outputs:
    cap = inputs["final_logit_softcapping"]
    return {"full_logits": cap * (inputs["full_logits"].double() / cap).tanh()}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"full_logits": kernels.fused_softcap(**inputs)}

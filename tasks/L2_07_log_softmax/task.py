import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.sampling import random_logits


def build(
    draw: Draw,
    rows: int,
    vocab: int,
    dtype: torch.dtype,
    steps: int | None = None,
    scale: float = 2,
    shift: float = 0,
    banned: bool = False,
) -> Inputs:
    logits = random_logits(draw, rows * (steps or 1), vocab, dtype, scale, shift=shift, banned=banned)
    return {"input": logits.view(rows, steps, vocab) if steps else logits}


def oracle(inputs: Inputs) -> Outputs:
    x = inputs["input"].double()
    return {"output": x - x.logsumexp(-1, keepdim=True)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.log_softmax(**inputs)}

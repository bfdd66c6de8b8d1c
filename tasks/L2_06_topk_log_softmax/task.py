import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.sampling import random_logits
from ascendbench.corpus.builders.selections import distinct_indices


def build(
    draw: Draw,
    batch: int,
    vocab: int,
    count: int,
    dtype: torch.dtype,
    scale: float = 2,
    shift: float = 0,
    pad: int = 0,
    banned: bool = False,
) -> Inputs:
    logits = random_logits(draw, batch, vocab, dtype, scale, pad, shift, banned)
    token_ids = distinct_indices(draw, torch.full((batch,), vocab), count).long()
    # The best token's log-probability can be too near 0 for fp32 to resolve, so it is never alone in its row.
    if banned and count > 1:
        token_ids[:, 0] = logits.where(logits.isfinite(), torch.inf).argmin(-1)
    if count > 2:
        token_ids[:, 1] = logits.argmax(-1)
    return {"logits": logits, "token_ids": token_ids}


def oracle(inputs: Inputs) -> Outputs:
    logits = inputs["logits"].double()
    return {"output": logits.gather(-1, inputs["token_ids"]) - logits.logsumexp(-1, keepdim=True)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.compute_token_logprobs(**inputs)}

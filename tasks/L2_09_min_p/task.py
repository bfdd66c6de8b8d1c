import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.sampling import random_logits, request_slots, settings


def build(
    draw: Draw,
    batch: int,
    max_requests: int,
    vocab: int,
    dtype: torch.dtype,
    min_ps: tuple[float, ...] = (0.05, 0, 0.001, 1, 0.3),
    scale: float = 2,
    shift: float = 0,
    pad: int = 0,
    banned: bool = False,
    drafts: int = 0,
) -> Inputs:
    logits = random_logits(draw, batch, vocab, dtype, scale, pad, shift, banned)
    idx_mapping = request_slots(draw, batch, max_requests, drafts)
    min_p = settings(draw, idx_mapping, max_requests, min_ps)
    # Rounding must not decide a token's fate, so any logit at the threshold becomes another maximum.
    for row, share in zip(logits, min_p[idx_mapping], strict=True):
        best = row.max()
        row.masked_fill_((row.float() - best - share.log()).abs() < 1e-3, best)
    return {"logits": logits, "idx_mapping": idx_mapping, "min_p": min_p}


def oracle(inputs: Inputs) -> Outputs:
    logits = inputs["logits"].double()
    relative = (logits - logits.amax(-1, keepdim=True)).exp()
    return {"logits": logits.where(relative >= inputs["min_p"][inputs["idx_mapping"], None], -torch.inf)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    kernels.apply_min_p(**inputs)
    return {"logits": inputs["logits"]}

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders.sampling import random_logits, token_bits, unpacked


def build(
    draw: Draw,
    rows: int,
    masks: int,
    vocab: int,
    dtype: torch.dtype,
    halvings: int = 3,
    scale: float = 2,
    pad: int = 0,
) -> Inputs:
    bitmask = token_bits(draw, masks, vocab, halvings)
    # Inside a JSON string a grammar allows nearly everything, and elsewhere nearly nothing.
    bitmask[1::2] ^= -1
    return {
        "logits": random_logits(draw, rows, vocab, dtype, scale, pad),
        "logits_indices": draw.permutation(rows)[:masks].clone(),
        "bitmask": bitmask,
    }


def oracle(inputs: Inputs) -> Outputs:
    logits, rows = inputs["logits"], inputs["logits_indices"]
    logits[rows] = logits[rows].where(unpacked(inputs["bitmask"], logits.shape[1]), -torch.inf)
    return {"logits": logits}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    logits, bitmask = inputs["logits"], inputs["bitmask"]
    vocab, block = logits.shape[1], 8192
    kernels._apply_grammar_bitmask_kernel[len(bitmask), cdiv(vocab, block)](
        logits, logits.stride(0), inputs["logits_indices"], bitmask, bitmask.stride(0), vocab, block
    )
    return {"logits": logits}

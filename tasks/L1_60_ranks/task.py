import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.sampling import random_logits


def build(
    draw: Draw,
    batch: int,
    vocab: int,
    dtype: torch.dtype,
    scale: float = 2,
    shift: float = 0,
    banned: bool = False,
) -> Inputs:
    logits = random_logits(draw, batch, vocab, dtype, scale, shift=shift, banned=banned)
    token_ids = draw.integers(batch, high=vocab, dtype=torch.int64)
    logits[range(batch), token_ids] = draw.normal(batch, dtype=dtype, std=scale, mean=shift)
    token_ids[1::4] = logits[1::4].argmax(-1)
    return {"logits": logits, "token_ids": token_ids}


def oracle(inputs: Inputs) -> Outputs:
    rows = zip(inputs["logits"], inputs["token_ids"], strict=True)
    return {"output": torch.stack([(row >= row[token]).sum() for row, token in rows])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    logits, token_ids = inputs["logits"], inputs["token_ids"]
    output = token_ids.new_empty(len(logits))
    kernels._ranks_kernel[(len(logits),)](
        output, logits, logits.stride(0), token_ids, logits.shape[1], BLOCK_SIZE=8192
    )
    return {"output": output}

"""What a sampler holds: logits, each request's settings, and sets of tokens packed into bits."""

from __future__ import annotations

from collections.abc import Sequence

import torch

from ascendbench.corpus.builders.activations import activations
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.formulas import cdiv


def random_logits(
    draw: Draw,
    rows: int,
    vocab: int,
    dtype: torch.dtype,
    scale: float = 2,
    pad: int = 0,
    shift: float = 0,
    banned: bool = False,
) -> torch.Tensor:
    """With `banned`, a grammar has ruled out the lower half of the vocabulary and about half of the rest."""
    logits = activations(draw, rows, vocab, dtype=dtype, scale=scale, pad=pad)
    if shift:
        logits += shift
    if banned:
        logits.masked_fill_(draw.chance(rows, vocab) | (torch.arange(vocab) < vocab // 2), -torch.inf)
    return logits


def keep_top_k(logits: torch.Tensor, k: int) -> None:
    """Rules out every token below a row's `k` best."""
    logits.masked_fill_(logits < logits.topk(k).values[..., -1:], -torch.inf)


def request_slots(draw: Draw, batch: int, max_requests: int, drafts: int = 0) -> torch.Tensor:
    """`idx_mapping`: for each row of the batch, its request's row in the engine's tables.

    A request has one row, and one more for each of its `drafts`. The last request may have fewer.
    """
    return draw.permutation(max_requests).repeat_interleave(1 + drafts)[:batch].clone()


def settings(
    draw: Draw,
    idx_mapping: torch.Tensor,
    max_requests: int,
    values: Sequence[float],
    dtype: torch.dtype = torch.float32,
) -> torch.Tensor:
    """One of `values` for each request slot.

    The batch takes them in turn and is then shuffled, so every draw has the same mix and the same work.
    """
    choices = torch.tensor(values, dtype=dtype)
    table = choices[draw.integers(max_requests, high=len(choices))]
    slots = idx_mapping.unique_consecutive()
    table[slots] = choices[draw.permutation(len(slots)) % len(choices)]
    return table


def seeds(draw: Draw, max_requests: int) -> torch.Tensor:
    return draw.integers(max_requests, low=-(2**63), high=2**63 - 1, dtype=torch.int64)


def token_bits(draw: Draw, rows: int, vocab: int, halvings: int) -> torch.Tensor:
    """int32 words with a bit for each token, of which one in `2 ** halvings` is set."""
    words = torch.full((rows, cdiv(vocab, 32)), -1, dtype=torch.int32)
    for _ in range(halvings):
        words &= draw.integers(*words.shape, low=-(2**31), high=2**31)
    return words


def unpacked(words: torch.Tensor, vocab: int) -> torch.Tensor:
    """Token `v` is bit `v % 32` of word `v // 32`."""
    bits = (words.view(torch.uint8)[..., None] >> torch.arange(8, dtype=torch.uint8)) & 1
    return bits.flatten(-2)[..., :vocab].bool()


def token_histories(draw: Draw, max_requests: int, vocab: int) -> dict[str, torch.Tensor]:
    """The tokens in each request's prompt, and how often it has put out each token, which is mostly never."""
    return {
        "prompt_bin_mask": token_bits(draw, max_requests, vocab, halvings=3),
        "output_bin_counts": draw.integers(max_requests, vocab, low=-40, high=6).clamp_(min=0),
    }


def penalised(
    logits: torch.Tensor,
    prompt_bits: torch.Tensor,
    counts: torch.Tensor,
    repetition: torch.Tensor,
    frequency: torch.Tensor,
    presence: torch.Tensor,
) -> torch.Tensor:
    """The logits after the three penalties, given the same rows of `token_histories`."""
    seen = unpacked(prompt_bits, logits.shape[-1]) | (counts > 0)
    logits = torch.where(logits > 0, logits / repetition, logits * repetition).where(seen, logits)
    return logits - frequency * counts - presence * (counts > 0)

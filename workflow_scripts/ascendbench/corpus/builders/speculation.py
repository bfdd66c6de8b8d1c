"""vLLM's chains of draft tokens. A request has a row of logits for each draft, and then a bonus row."""

from __future__ import annotations

import math
from collections.abc import Sequence

import torch

from ascendbench.corpus.builders.philox import WORD
from ascendbench.corpus.builders.sampling import random_logits, request_slots, seeds, settings
from ascendbench.corpus.builders.sequences import lengths, offsets, token_positions
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.inputs import Inputs

PLACEHOLDER = -1
TEMPERATURES = (0.7, 1, 0, 1.5)
_SPREAD = 2
# How far a rival's logit may lie above the draft's.
_RIVAL_LEADS = (-4, -3, -2, -2, -1, 0, 1)


def logit_rows(draw: Draw, batch: int, max_requests: int, drafts: int, fewest: int) -> Inputs:
    """Which request each row belongs to, and the row's place among those of its request."""
    sizes = lengths(draw, batch, drafts, fewest) + 1
    starts = offsets(sizes)
    idx_mapping = request_slots(draw, batch, max_requests).long()
    return {
        "cu_num_logits": starts,
        "idx_mapping": idx_mapping,
        "expanded_idx_mapping": idx_mapping.repeat_interleave(sizes),
        "expanded_local_pos": token_positions(starts, torch.zeros_like(sizes)).int(),
    }


def drafted_batch(
    draw: Draw,
    batch: int,
    max_requests: int,
    drafts: int,
    fewest: int,
    vocab: int,
    dtype: torch.dtype,
    temperatures: Sequence[float],
    placeholders: float,
    banned: bool,
) -> Inputs:
    """Each draft is likely under the target. So is one rival: less, equally, or a little more."""
    inputs = logit_rows(draw, batch, max_requests, drafts, fewest)
    starts, step = inputs["cu_num_logits"], inputs["expanded_local_pos"]
    rows, sizes = len(step), starts.diff()
    logits = random_logits(draw, rows, vocab, dtype, _SPREAD, banned=banned)
    tokens, rivals = draw.integers(2, rows, low=vocab // 2 if banned else 0, high=vocab)
    peak = draw.normal(rows, mean=_typical_logsumexp(vocab) + 1)
    leads = torch.tensor(_RIVAL_LEADS)[draw.integers(rows, high=len(_RIVAL_LEADS))]
    logits[range(rows), rivals] = (peak + leads).to(dtype)
    logits[range(rows), tokens] = peak.to(dtype)
    # Only the last drafts of a request, or all of them, are placeholders.
    real = draw.integers(batch, high=drafts).where(draw.chance(batch, p=placeholders), drafts)
    first_pos = draw.integers(batch, high=1 << 20, dtype=torch.int64)
    return inputs | {
        "target_logits": logits,
        "draft_sampled": tokens.roll(1).where(step <= real.repeat_interleave(sizes), PLACEHOLDER),
        "pos": token_positions(starts, first_pos),
        "temperature": settings(draw, inputs["idx_mapping"], max_requests, temperatures),
        "seed": seeds(draw, max_requests),
    }


def _typical_logsumexp(vocab: int) -> float:
    return math.log(vocab) + _SPREAD**2 / 2


def drafter(
    draw: Draw, inputs: Inputs, drafts: int, dtype: torch.dtype | None, narrower: int, sharded: bool
) -> Inputs:
    """The cache of a drafter whose logits are near the target's. Without a `dtype` it keeps none."""
    temperature = inputs["temperature"] * 0.8
    if dtype is None:
        return {"draft_temperature": temperature, "draft_logits": None, "draft_logits_row_mapping": None}
    requests = len(temperature)
    width = inputs["target_logits"].shape[1] - narrower
    cache_rows = len(inputs["idx_mapping"]) if sharded else requests
    cache = draw.normal(cache_rows, drafts, width, dtype=dtype, std=0.5)
    mapping = torch.full((requests,), -1, dtype=torch.int32)
    mapping[inputs["idx_mapping"]] = draw.permutation(len(inputs["idx_mapping"]))
    for row in draft_rows(inputs):
        slot, token = inputs["expanded_idx_mapping"][row], int(inputs["draft_sampled"][row + 1])
        logits = cache[mapping[slot] if sharded else slot, inputs["expanded_local_pos"][row]]
        logits += inputs["target_logits"][row, :width].nan_to_num(neginf=-_SPREAD) * temperature[slot]
        if token >= width:
            inputs["draft_sampled"][row + 1] = PLACEHOLDER
    return {
        "draft_temperature": temperature,
        "draft_logits": cache,
        "draft_logits_row_mapping": mapping if sharded else None,
    }


def draft_rows(inputs: Inputs) -> list[int]:
    """The rows of logits that judge a draft, which are all but the bonus rows."""
    return inputs["expanded_local_pos"][1:].nonzero()[:, 0].tolist()


def scaled_draft_logits(inputs: Inputs, slot: int, step: int) -> torch.Tensor:
    """What a request's draft was drawn from, in float64 and as wide as the target's logits."""
    mapping = inputs["draft_logits_row_mapping"]
    logits = inputs["draft_logits"][slot if mapping is None else mapping[slot], step].double()
    missing = inputs["target_logits"].shape[1] - len(logits)
    return torch.nn.functional.pad(logits / inputs["draft_temperature"][slot], (0, missing), value=-math.inf)


def murmur3(*words: int | torch.Tensor) -> torch.Tensor:
    """The hash from which a resampled token takes its noise.

    Words live in int64, whose products wrap but keep their low 32 bits.
    """

    def rotl(word: torch.Tensor, bits: int) -> torch.Tensor:
        return ((word << bits) | (word >> (32 - bits))) & WORD

    h = torch.tensor(0)
    for word in map(torch.as_tensor, words):
        k = (word * 0xCC9E2D51) & WORD
        k = (rotl(k, 15) * 0x1B873593) & WORD
        h = (rotl(h ^ k, 13) * 5 + 0xE6546B64) & WORD
    h = h ^ (4 * len(words))
    h = ((h ^ (h >> 16)) * 0x85EBCA6B) & WORD
    h = ((h ^ (h >> 13)) * 0xC2B2AE35) & WORD
    return h ^ (h >> 16)


def draft_arguments(inputs: Inputs) -> Inputs:
    """The arguments that upstream's two verifying kernels have in common."""
    target, draft = inputs["target_logits"], inputs["draft_logits"]
    same = ["target_logits", "draft_logits", "draft_logits_row_mapping", "draft_sampled"]
    same += ["cu_num_logits", "seed", "pos", "cumulative_log_p"]
    return {f"{key}_ptr": inputs[key] for key in same} | {
        "target_logits_stride": target.stride(0),
        "draft_logits_stride_0": 0 if draft is None else draft.stride(0),
        "draft_logits_stride_1": 0 if draft is None else draft.stride(1),
        "draft_vocab_size": (target if draft is None else draft).shape[-1],
        "temp_ptr": inputs["temperature"],
        "draft_temp_ptr": inputs["draft_temperature"],
        "HAS_DRAFT_LOGITS": draft is not None,
        "USE_BLOCK_VERIFICATION": inputs["cumulative_log_p"] is not None,
    }

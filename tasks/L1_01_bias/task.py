import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.sampling import random_logits, request_slots, settings
from ascendbench.corpus.builders.selections import distinct_indices


def build(
    draw: Draw,
    batch: int,
    max_requests: int,
    vocab: int,
    dtype: torch.dtype,
    max_allowed: int = 1024,
    max_biased: int = 1024,
    max_stops: int = 128,
    restrict: bool = True,
    scale: float = 2,
    pad: int = 0,
    repeats: bool = False,
) -> Inputs:
    idx_mapping = request_slots(draw, batch, max_requests)

    def counts(*values: int) -> torch.Tensor:
        return settings(draw, idx_mapping, max_requests, values, torch.int32)

    def tokens(width: int) -> torch.Tensor:
        return distinct_indices(draw, torch.full((max_requests,), vocab), width)

    min_lens = draw.integers(max_requests, low=1, high=4096)
    inputs = {
        "logits": random_logits(draw, batch, vocab, dtype, scale, pad),
        "idx_mapping": idx_mapping,
        "pos": (min_lens + counts(-1, 0, -1, 7))[idx_mapping].long(),
        "num_allowed_token_ids": counts(max_allowed, 0, max_allowed // 3, 0, 1, 0),
        "allowed_token_ids": tokens(max_allowed),
        "num_logit_bias": counts(max_biased, max_biased // 3, 0, 1),
        "logit_bias_token_ids": tokens(max_biased),
        "logit_bias": draw.normal(max_requests, max_biased, std=2 * scale),
        "min_lens": min_lens,
        "num_stop_token_ids": counts(max_stops, max_stops // 3, 1, 0),
        "stop_token_ids": tokens(max_stops),
    }
    if not restrict:
        inputs["num_allowed_token_ids"].zero_()
    if repeats:
        allowed = inputs["allowed_token_ids"]
        allowed[:, 3::4] = allowed[:, : max_allowed // 4].clone()
    return inputs


def token_lists(inputs: Inputs, row: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The allowed, biased and stop tokens that apply to this row."""
    slot = inputs["idx_mapping"][row]
    too_short = inputs["pos"][row] < inputs["min_lens"][slot]
    stops = inputs["num_stop_token_ids"][slot] if too_short else 0
    return (
        inputs["allowed_token_ids"][slot, : inputs["num_allowed_token_ids"][slot]],
        inputs["logit_bias_token_ids"][slot, : inputs["num_logit_bias"][slot]],
        inputs["stop_token_ids"][slot, :stops],
    )


def oracle(inputs: Inputs) -> Outputs:
    logits = inputs["logits"].to(torch.float64, copy=True)
    for row, slot in enumerate(inputs["idx_mapping"]):
        allowed, biased, stops = token_lists(inputs, row)
        if len(allowed):
            logits[row, ~torch.isin(torch.arange(logits.shape[1]), allowed)] = -torch.inf
        logits[row, biased] += inputs["logit_bias"][slot, : len(biased)]
        logits[row, stops] = -torch.inf
    return {"logits": Partial(logits, logits != inputs["logits"])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    kernels.apply_logit_bias(**inputs)
    return {"logits": inputs["logits"]}


def listed_bytes(inputs: Inputs) -> tuple[int, int]:
    """What the lists make a port read and write."""
    vocab, itemsize = inputs["logits"].shape[1], inputs["logits"].itemsize
    read = written = 0
    for row in range(len(inputs["pos"])):
        allowed, biased, stops = token_lists(inputs, row)
        read += 4 * (len(allowed) + 2 * len(biased) + len(stops))
        read += itemsize * len(torch.cat([allowed, biased]).unique())
        written += itemsize * (vocab if len(allowed) else len(torch.cat([biased, stops]).unique()))
    return read, written

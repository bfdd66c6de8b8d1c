import math
from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch.nn.functional import pad

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial, cdiv
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.philox import UNIFORM_STEP, WORD, philox
from ascendbench.corpus.builders.sequences import spans
from ascendbench.corpus.builders.speculation import (
    PLACEHOLDER,
    TEMPERATURES,
    draft_arguments,
    draft_rows,
    drafted_batch,
    drafter,
    scaled_draft_logits,
)

MARGIN = 1e-4
# This seed gives this position a uniform number of exactly 0, as one draw in 2 ** 31 does.
ZERO_SEED, ZERO_POS = 1546381329, 682
TABLES = (
    "target_local_argmax",
    "target_local_max",
    "target_local_sumexp",
    "draft_local_max",
    "draft_local_sumexp",
)
NORMALISERS = ("target_rejected_logsumexp", "draft_rejected_logsumexp")


def in_blocks(values: torch.Tensor, block: int, filler: float) -> torch.Tensor:
    return pad(values, (0, -len(values) % block), value=filler).view(-1, block)


def max_and_sumexp(logits: torch.Tensor, block: int) -> tuple[torch.Tensor, torch.Tensor]:
    blocks = in_blocks(logits.float(), block, -math.inf)
    largest = blocks.amax(-1)
    return largest, (blocks - largest[:, None]).exp().nansum(-1)


def statistics(inputs: Inputs, block: int) -> Inputs:
    """What upstream's earlier kernel leaves. NaN and -7 stand for memory that it does not write."""
    rows, vocab = inputs["target_logits"].shape
    has_draft = inputs["draft_logits"] is not None
    argmax = torch.full((rows, cdiv(vocab, block)), -7)
    target_max, target_sum, draft_max, draft_sum = (torch.full(argmax.shape, math.nan) for _ in range(4))
    for row in draft_rows(inputs):
        slot, logits = inputs["expanded_idx_mapping"][row], inputs["target_logits"][row]
        if inputs["temperature"][slot] == 0:
            target_max[row], places = in_blocks(logits.float(), block, -math.inf).max(-1)
            argmax[row] = places + torch.arange(0, vocab, block)
            continue
        target_max[row], target_sum[row] = max_and_sumexp(logits, block)
        if has_draft:
            draft = scaled_draft_logits(inputs, slot, inputs["expanded_local_pos"][row])
            draft_max[row], draft_sum[row] = max_and_sumexp(draft, block)
    of_draft = (draft_max, draft_sum) if has_draft else (None, None)
    return dict(zip(TABLES, (argmax, target_max, target_sum, *of_draft), strict=True))


def block_tables(inputs: Inputs, block: int) -> Inputs:
    """The running ratio of the two models, and the mass by which the target then exceeds the drafter."""
    log_ratio = torch.full(inputs["pos"].shape, math.nan)
    mass = torch.full_like(inputs["target_local_max"], math.nan)
    has_draft = inputs["draft_logits"] is not None
    for row in draft_rows(inputs):
        slot, step = inputs["expanded_idx_mapping"][row], inputs["expanded_local_pos"][row]
        if inputs["temperature"][slot] == 0:
            continue
        token = inputs["draft_sampled"][row + 1]
        before = log_ratio[row - 1] if step else torch.zeros(())
        log_p = inputs["target_logits"][row].double().log_softmax(-1)
        if has_draft:
            log_q = scaled_draft_logits(inputs, slot, step).log_softmax(-1)
        else:
            log_q = torch.zeros_like(log_p)
        log_ratio[row] = before if token < 0 else (before + log_p[token] - log_q[token]).clamp(max=0)
        if step and token >= 0:
            excess = ((before + log_p).exp() - log_q.exp()).clamp(min=0)
            mass[row] = in_blocks(excess, block, 0).sum(-1)
    return {"cumulative_log_p": log_ratio, "local_residual_mass": mass if has_draft else None}


def set_target_logit(inputs: Inputs, rows: torch.Tensor, logit: float) -> None:
    """Of the draft that each of `rows` judges."""
    inputs["target_logits"][rows, inputs["draft_sampled"][rows + 1]] = logit


def build(
    draw: Draw,
    batch: int,
    max_requests: int,
    drafts: int,
    vocab: int,
    dtype: torch.dtype,
    fewest: int = 0,
    block: int = 8192,
    draft_dtype: torch.dtype | None = None,
    narrower: int = 0,
    sharded: bool = False,
    as_block: bool = False,
    temperatures: tuple[float, ...] = TEMPERATURES,
    placeholders: float = 0,
    banned: bool = False,
    zero_draw: bool = False,
) -> Inputs:
    inputs = drafted_batch(
        draw, batch, max_requests, drafts, fewest, vocab, dtype, temperatures, placeholders, banned
    )
    inputs |= drafter(draw, inputs, drafts, draft_dtype, narrower, sharded)
    rows = torch.tensor(draft_rows(inputs))
    # The target has ruled some drafts out, as top-p does.
    set_target_logit(inputs, rows[4::17], -math.inf)
    if zero_draw:
        # It finds these all but impossible.
        set_target_logit(inputs, rows[1::4], -40)
        inputs["seed"][:], inputs["pos"][:] = ZERO_SEED, ZERO_POS
    inputs |= statistics(inputs, block)
    if as_block:
        inputs |= block_tables(inputs, block)
    del inputs["expanded_idx_mapping"], inputs["expanded_local_pos"]
    return inputs | {"num_speculative_steps": drafts}


def uniform(key: int, counter: int) -> float:
    bits = philox(key, counter)
    return max(min(bits, WORD - bits), 1) * UNIFORM_STEP


def leading(conditions: Iterable[bool]) -> int:
    """How many hold before the first that does not."""
    return [*conditions, False].index(False)


class Request:
    """One request's drafts, with the probabilities computed from the logits themselves."""

    def __init__(self, inputs: Inputs, slot: int, rows: slice) -> None:
        self.inputs, self.slot, self.first = inputs, slot, rows.start
        self.tokens = inputs["draft_sampled"][rows][1:].tolist()
        self.real = leading(token != PLACEHOLDER for token in self.tokens)
        self.has_draft = inputs["draft_logits"] is not None

    def target(self, step: int) -> torch.Tensor:
        return self.inputs["target_logits"][self.first + step].double()

    def draft(self, step: int) -> torch.Tensor:
        return scaled_draft_logits(self.inputs, self.slot, step)

    def p(self, step: int) -> float:
        return float(self.target(step).softmax(-1)[self.tokens[step]])

    def q(self, step: int) -> float:
        return float(self.draft(step).softmax(-1)[self.tokens[step]]) if self.has_draft else 1

    def uniform(self, step: int, salt: int = 0) -> float:
        return uniform(int(self.inputs["seed"][self.slot]) ^ salt, int(self.inputs["pos"][self.first + step]))


class Verdict(NamedTuple):
    accepted: int
    # Whether rounding cannot change it.
    is_clear: bool
    tried: int
    bytes_read: int


def greedy(request: Request, blocks: int) -> Verdict:
    hits = [token == int(request.target(step).argmax()) for step, token in enumerate(request.tokens)]
    accepted = leading(hits)
    tried = min(accepted + 1, len(hits))
    return Verdict(accepted, True, tried, tried * (4 * blocks + 16))


def one_by_one(request: Request, blocks: int) -> Verdict:
    ratios = [request.p(step) / request.q(step) / request.uniform(step) for step in range(request.real)]
    accepted = leading(ratio > 1 for ratio in ratios)
    tried = min(accepted + 1, len(ratios))
    is_clear = all(abs(ratio - 1) > MARGIN for ratio in ratios[:tried])
    models = 2 if request.has_draft else 1
    return Verdict(accepted, is_clear, tried, tried * (8 + (8 * blocks + 4) * models))


def block_bounds(request: Request, step: int) -> tuple[float, float]:
    """The least and the most that rounding can make of `h`."""
    inputs = request.inputs
    row = request.first + step
    c = math.exp(inputs["cumulative_log_p"][row])
    if step == request.real - 1:
        return c * (1 - MARGIN), c * (1 + MARGIN)
    if request.has_draft:
        mass = float(inputs["local_residual_mass"][row + 1].sum())
    else:
        mass = c * (1 - request.p(step + 1))
    divisor = mass + 1 - c
    h = mass / divisor if divisor > 0 else 1
    error = MARGIN * h + 1e-5 * c / max(divisor, 1e-9)
    return h - error, h + error


def block_bytes(request: Request, blocks: int, accepted: int) -> int:
    """What block verification reads."""
    if request.has_draft:
        mass, normalisers = 4 * blocks, 16 * blocks
    else:
        mass = 8 * blocks + 4
        # The masses have needed the statistics of every draft but the first.
        normalisers = 0 if 0 < accepted < request.real else 8 * blocks
    total = 12 * request.real + max(request.real - 1, 0) * mass
    return total + normalisers if accepted < len(request.tokens) else total


def as_a_block(request: Request, blocks: int) -> Verdict:
    """The longest run of drafts whose last one passes."""
    surely = possibly = 0
    for step in range(request.real):
        u = request.uniform(step, salt=step << 32)
        least, most = block_bounds(request, step)
        if u <= least:
            surely = step + 1
        if u <= most:
            possibly = step + 1
    return Verdict(surely, surely == possibly, request.real, block_bytes(request, blocks, surely))


def requests(inputs: Inputs) -> list[Request]:
    slots = inputs["idx_mapping"].tolist()
    return [Request(inputs, *pair) for pair in zip(slots, spans(inputs["cu_num_logits"]), strict=True)]


def verdicts(inputs: Inputs) -> list[Verdict]:
    rule = one_by_one if inputs["cumulative_log_p"] is None else as_a_block
    blocks = inputs["target_local_max"].shape[1]
    return [
        (rule if inputs["temperature"][request.slot] else greedy)(request, blocks)
        for request in requests(inputs)
    ]


def oracle(inputs: Inputs) -> Outputs:
    found = verdicts(inputs)
    sampled = torch.full((len(found), inputs["num_speculative_steps"] + 1), -1)
    normalisers = torch.full((2, len(found)), math.nan, dtype=torch.float64)
    for b, (request, verdict) in enumerate(zip(requests(inputs), found, strict=True)):
        count = verdict.accepted
        sampled[b, :count] = torch.tensor(request.tokens[:count])
        if inputs["temperature"][request.slot] == 0:
            sampled[b, count] = request.target(count).argmax() if count < len(request.tokens) else -1
        elif request.has_draft and count < request.real:
            normalisers[:, b] = torch.stack([request.target(count), request.draft(count)]).logsumexp(-1)
    clear = torch.tensor([verdict.is_clear for verdict in found])
    outputs = {
        "sampled": Partial(sampled, clear[:, None] & (sampled >= 0)),
        "num_accepted": Partial(torch.tensor([verdict.accepted for verdict in found]), clear),
    }
    if inputs["draft_logits"] is not None:
        for key, lse in zip(NORMALISERS, normalisers, strict=True):
            outputs[key] = Partial(lse, clear & ~lse.isnan())
    return outputs


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    maxima, batch = inputs["target_local_max"], len(inputs["idx_mapping"])
    sampled = maxima.new_empty(batch, inputs["num_speculative_steps"] + 1, dtype=torch.int64)
    outputs = {"sampled": sampled, "num_accepted": maxima.new_empty(batch, dtype=torch.int32)}
    normalisers = {key: maxima.new_empty(batch) for key in NORMALISERS}
    tables = (*TABLES, "local_residual_mass")
    kernels._rejection_kernel[(batch,)](
        sampled,
        sampled.stride(0),
        outputs["num_accepted"],
        *normalisers.values(),
        **draft_arguments(inputs),
        **{f"{key}_ptr": inputs[key] for key in (*tables, "idx_mapping")},
        **{f"{key}_stride": maxima.shape[1] for key in tables},
        synthetic_conditional_rates_ptr=None,
        fly_entropy_ptr=None,
        fly_entropy_threshold=0.3,
        vocab_num_blocks=maxima.shape[1],
        PADDED_VOCAB_NUM_BLOCKS=next_power_of_2(maxima.shape[1]),
        SYNTHETIC_MODE=False,
        FLY_WINDOW_SIZE=0,
        num_warps=1,
    )
    return outputs | (normalisers if inputs["draft_logits"] is not None else {})

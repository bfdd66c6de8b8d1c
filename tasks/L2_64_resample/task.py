import math
from collections.abc import Iterator
from typing import NamedTuple

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial, cdiv
from ascendbench.corpus.builders.philox import WORD
from ascendbench.corpus.builders.speculation import (
    TEMPERATURES,
    draft_arguments,
    drafted_batch,
    drafter,
    murmur3,
    scaled_draft_logits,
)

BLOCK = 1024
MARGIN = 1e-4
# At position 0, this seed gives this token a hash of 0, and so the largest noise that there is.
ZERO_SEED, ZERO_TOKEN = 1505318050, 682


class Request(NamedTuple):
    step: int
    row: int
    slot: int
    is_sampled: bool
    is_bonus: bool
    # The rejected token; -1 if there is none, or it is a placeholder.
    token: int


def requests(inputs: Inputs) -> Iterator[Request]:
    starts = inputs["cu_num_logits"].tolist()
    for b, step in enumerate(inputs["rejected_step"].tolist()):
        row = starts[b] + step
        slot = int(inputs["expanded_idx_mapping"][row])
        is_bonus = row + 1 == starts[b + 1]
        token = -1 if is_bonus else int(inputs["draft_sampled"][row + 1])
        yield Request(step, row, slot, bool(inputs["temperature"][slot]), is_bonus, token)


def is_residual(inputs: Inputs, request: Request) -> bool:
    return inputs["draft_logits"] is not None and request.is_sampled and request.token >= 0


def normalisers(inputs: Inputs) -> Inputs:
    """NaN stands for what the kernel before this one leaves unspecified."""
    target, draft = (torch.full(inputs["rejected_step"].shape, math.nan) for _ in range(2))
    for b, request in enumerate(requests(inputs)):
        if is_residual(inputs, request):
            target[b] = inputs["target_logits"][request.row].double().logsumexp(-1)
            draft[b] = scaled_draft_logits(inputs, request.slot, request.step).logsumexp(-1)
    return {"target_rejected_logsumexp": target, "draft_rejected_logsumexp": draft}


def stage_close_races(draw: Draw, inputs: Inputs) -> None:
    """Puts two tokens far ahead, with scores only just apart, so that their noise must be accurate."""
    logits = inputs["target_logits"]
    for request in requests(inputs):
        pair = draw.permutation(logits.shape[1], torch.int64)[:2]
        noise = -exponential(uniforms(inputs, request, pair)).log()
        logits[request.row, pair] = (30 - noise + torch.tensor([0, 2.5 * MARGIN])).to(logits.dtype)


def build(
    draw: Draw,
    batch: int,
    max_requests: int,
    drafts: int,
    vocab: int,
    dtype: torch.dtype,
    fewest: int = 0,
    draft_dtype: torch.dtype | None = None,
    narrower: int = 0,
    sharded: bool = False,
    as_block: bool = False,
    temperatures: tuple[float, ...] = TEMPERATURES,
    placeholders: float = 0,
    banned: bool = False,
    zero_draw: bool = False,
    close: bool = False,
) -> Inputs:
    inputs = drafted_batch(
        draw, batch, max_requests, drafts, fewest, vocab, dtype, temperatures, placeholders, banned
    )
    inputs |= drafter(draw, inputs, drafts, draft_dtype, narrower, sharded)
    if draft_dtype and banned:
        inputs["draft_logits"][..., ::3] = -math.inf
    if zero_draw:
        inputs["seed"][:], inputs["pos"][:] = ZERO_SEED, 0
        # With a noise of 22.9, it wins in some rows and not in others.
        inputs["target_logits"][:, ZERO_TOKEN] = draw.uniform(len(inputs["pos"]), low=-20, high=-6)
    inputs["rejected_step"] = draw.permutation(batch) % inputs["cu_num_logits"].diff()
    inputs["cumulative_log_p"] = draw.uniform(len(inputs["pos"]), low=-1, high=0) if as_block else None
    if close:
        stage_close_races(draw, inputs)
    del inputs["idx_mapping"], inputs["expanded_local_pos"]
    return inputs | normalisers(inputs) | {"skip_masked_vocab_blocks": banned}


def distributions(inputs: Inputs, b: int, request: Request) -> tuple[torch.Tensor, torch.Tensor]:
    """`p` and `q`, such that the token is drawn in proportion to `max(p - q, 0)`."""
    logits = inputs["target_logits"][request.row].double()
    if not is_residual(inputs, request):
        p = logits.softmax(-1)
        return p.where(torch.arange(len(p)) != request.token, 0), torch.zeros_like(p)
    if inputs["cumulative_log_p"] is not None and request.step:
        logits = logits + inputs["cumulative_log_p"][request.row - 1]
    draft = scaled_draft_logits(inputs, request.slot, request.step)
    p = (logits - inputs["target_rejected_logsumexp"][b]).exp()
    q = (draft - inputs["draft_rejected_logsumexp"][b]).exp()
    return p, q


def uniforms(inputs: Inputs, request: Request, tokens: torch.Tensor) -> torch.Tensor:
    seed, pos = int(inputs["seed"][request.slot]), int(inputs["pos"][request.row])
    return (murmur3(seed & WORD, seed >> 32 & WORD, pos, tokens).double() + 0.5) / 2**32


def exponential(u: torch.Tensor) -> torch.Tensor:
    """Adding the noise to a score is dividing its probability by this."""
    return -(-u.clamp(max=1 - 2**-24)).log1p()


def next_token(inputs: Inputs, b: int, request: Request) -> tuple[int, bool]:
    """The token, and whether it is specified and rounding cannot change it."""
    if not request.is_sampled:
        return int(inputs["target_logits"][request.row].argmax()), request.is_bonus
    p, q = distributions(inputs, b, request)
    u = uniforms(inputs, request, torch.arange(len(p)))

    def scores(side: int) -> torch.Tensor:
        """With every rounding error against a token if `side` is -1, and for it if 1."""
        residual = (p * (1 + side * MARGIN) - q * (1 - side * MARGIN)).clamp(min=0)
        return residual / exponential(u * (1 - side * 2**-22))

    least, most = scores(-1), scores(1)
    winner = int(least.argmax())
    most[winner] = 0
    return winner, bool(least[winner] > most.max())


def oracle(inputs: Inputs) -> Outputs:
    results = [next_token(inputs, b, request) for b, request in enumerate(requests(inputs))]
    tokens, defined = zip(*results, strict=True)
    return {"output": Partial(torch.tensor(tokens), torch.tensor(defined))}


def drawn_rows(inputs: Inputs) -> Iterator[tuple[torch.Tensor, bool, int]]:
    """For each row in use: its finite logits, whether it has noise, and the bytes of its draft logits."""
    for request in requests(inputs):
        finite, draft_bytes = inputs["target_logits"][request.row].isfinite(), 0
        if is_residual(inputs, request):
            draft = inputs["draft_logits"]
            parts = finite[: draft.shape[-1]].split(BLOCK)
            draft_bytes = draft.itemsize * sum(len(part) for part in parts if part.any())
        if request.is_sampled or request.is_bonus:
            yield finite, request.is_sampled, draft_bytes


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    logits = inputs["target_logits"]
    grid = len(inputs["rejected_step"]), cdiv(logits.shape[1], BLOCK)
    tokens, scores = (logits.new_empty(grid, dtype=dtype) for dtype in (torch.int64, torch.float32))
    same = ("target_rejected_logsumexp", "draft_rejected_logsumexp", "rejected_step", "expanded_idx_mapping")
    kernels._resample_kernel[grid](
        tokens,
        tokens.stride(0),
        scores,
        scores.stride(0),
        **draft_arguments(inputs),
        **{f"{key}_ptr": inputs[key] for key in same},
        **dict.fromkeys(("contexts_ptr", "watermarking_ptr", "watermarking_skip_mask_ptr")),
        **dict.fromkeys(("contexts_stride", "watermark_key_0", "watermark_key_1"), 0),
        **dict.fromkeys(("USE_FP64", "WATERMARK", "DEDUPLICATE_CONTEXTS"), False),
        vocab_size=logits.shape[1],
        BLOCK_SIZE=BLOCK,
        CONTEXT_WIDTH=1,
        SKIP_MASKED_BLOCKS=inputs["skip_masked_vocab_blocks"],
    )
    return {"output": tokens.gather(-1, scores.argmax(-1, keepdim=True)).view(-1)}

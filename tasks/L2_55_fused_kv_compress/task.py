import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders.normalisation import gains, rms_norm
from ascendbench.corpus.builders.packed_caches import (
    V4_BYTES,
    V4_DATA_BYTES,
    V4_EXPONENTS,
    V4_FIELDS,
    V4_GROUP,
    V4_HEAD,
    V4_PLAIN,
    cache_slots,
    has_tie,
    redraw_ties,
    v4_cache,
    v4_written,
    whole_blocks,
)
from ascendbench.corpus.builders.quantisation import FP8_MAX
from ascendbench.corpus.builders.rotary import cos_sin_table, rotated
from ascendbench.corpus.builders.sequences import lengths, offsets, token_positions

ROPE = V4_HEAD - V4_PLAIN
# A block of compressed keys stands for this many tokens.
PAGE_TOKENS = 256
# The state shares pages with the keys, so its blocks are padded to a multiple of this many float32.
STATE_ALIGNMENT = V4_DATA_BYTES // 4
# At this ratio, a key pools the group before its own too.
OVERLAP_RATIO = 4


def groups_pooled(overlap: bool) -> int:
    return 2 if overlap else 1


def closing_tokens(inputs: Inputs) -> torch.Tensor:
    """Those that end a group and have both slots."""
    is_last = (inputs["positions"] + 1) % inputs["compress_ratio"] == 0
    return (is_last & (inputs["slot_mapping"] >= 0) & (inputs["kv_slot_mapping"] >= 0)).nonzero()[:, 0]


def window(inputs: Inputs, tokens: torch.Tensor) -> torch.Tensor:
    """The positions that each of `tokens` pools. Some may be negative."""
    size = inputs["compress_ratio"] * groups_pooled(inputs["overlap"])
    return inputs["positions"][tokens, None] + torch.arange(1 - size, 1)


def places(
    inputs: Inputs, tokens: torch.Tensor, positions: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """Where the state of these tokens' requests is, at a row of `positions` for each."""
    block_size, requests = inputs["state_cache"].shape[1], inputs["token_to_req_indices"][tokens, None]
    return inputs["block_table"][requests, positions // block_size].long(), positions % block_size


def compressed(inputs: Inputs, tokens: torch.Tensor) -> torch.Tensor:
    positions = window(inputs, tokens)
    halves = torch.arange(positions.shape[1]) // inputs["compress_ratio"]
    state = inputs["state_cache"].unflatten(-1, (2, -1, V4_HEAD))
    block, offset = places(inputs, tokens, positions.clamp(min=0))
    values, scores = (state[block, offset, part, halves].double() for part in range(2))
    weights = scores.masked_fill_(positions[..., None] < 0, -torch.inf).softmax(1)
    return rms_norm((weights * values).sum(1), inputs["rms_norm_eps"], inputs["rms_norm_weight"])


def batch(draw: Draw, sizes: torch.Tensor, ratio: int, block_size: int, context: int) -> tuple[Inputs, int]:
    """The requests' tokens and block table, and how many blocks their states need.

    Every second request ends a group with its last token, and the first has the first group of its sequence.
    As in serving, blocks that have left the window are the null block 0.
    """
    requests = torch.arange(len(sizes))
    phases = (-sizes % ratio).where(requests % 2 == 0, draw.layout.integers(len(sizes), high=ratio))
    groups = draw.integers(len(sizes), low=2, high=(context - int(sizes.max())) // ratio)
    computed = phases + ratio * groups.where(requests > 0, 0)
    reach = ratio * groups_pooled(ratio == OVERLAP_RATIO)
    firsts = torch.arange(0, context, block_size)
    oldest, ends = computed - reach + 1, computed + sizes
    is_held = (firsts + block_size > oldest[:, None]) & (firsts < ends[:, None])
    blocks = int((cdiv(sizes + reach, block_size) + 1).sum())
    table = torch.zeros(is_held.shape, dtype=torch.int32)
    table[is_held] = 1 + draw.permutation(blocks)[: int(is_held.sum())]
    owners = requests.repeat_interleave(sizes)
    positions = token_positions(offsets(sizes), computed)
    slots = table[owners, positions // block_size] * block_size + positions % block_size
    tokens = {"token_to_req_indices": owners.int(), "positions": positions, "slot_mapping": slots}
    return tokens | {"block_table": table}, blocks + 1


def build(
    draw: Draw,
    requests: int,
    longest: int,
    ratio: int,
    shortest: int = 1,
    padding: int = 0,
    stray_slots: bool = False,
    context: int = 2048,
    gap: int = 0,
    scale: float = 1,
    score_scale: float = 1.5,
    gain: float = 1,
) -> Inputs:
    """With `stray_slots`, having a slot for a key does not tell whether a token ends a group."""
    overlap = ratio == OVERLAP_RATIO
    block_size = 4 if overlap else 8
    width = V4_HEAD * groups_pooled(overlap)
    inputs, blocks = batch(draw, lengths(draw, requests, longest, shortest), ratio, block_size, context)
    for key, value in {"token_to_req_indices": 0, "positions": ratio - 1, "slot_mapping": -1}.items():
        inputs[key] = torch.nn.functional.pad(inputs[key], (0, padding), value=value)

    page = block_size * 2 * width
    memory = draw.normal(blocks, gap // 4 + cdiv(page, STATE_ALIGNMENT) * STATE_ALIGNMENT, std=scale)
    state = memory[:, gap // 4 :][:, :page].unflatten(1, (block_size, -1))
    state[..., width:] *= score_scale / scale

    closes = ((inputs["positions"] + 1) % ratio == 0) & (inputs["slot_mapping"] >= 0)
    has_slot = torch.ones_like(closes) if stray_slots else closes
    slots, key_blocks = cache_slots(draw, int(has_slot.sum()), PAGE_TOKENS // ratio)
    kv_slots = torch.full(closes.shape, -1).masked_scatter(has_slot, slots)
    if stray_slots:
        kv_slots[closes.nonzero()[-1]] = -1
    inputs |= {
        "state_cache": state,
        "kv_slot_mapping": kv_slots,
        "rms_norm_weight": gain * gains(draw, V4_HEAD, torch.bfloat16),
        "rms_norm_eps": 1e-6,
        "cos_sin_cache": cos_sin_table(draw, context, ROPE, torch.float32),
        "compress_ratio": ratio,
        "overlap": overlap,
        **v4_cache(draw, key_blocks, PAGE_TOKENS // ratio, gap),
    }

    def is_tied(tokens: torch.Tensor) -> torch.Tensor:
        return has_tie(compressed(inputs, tokens)[:, :V4_PLAIN].bfloat16(), V4_GROUP)

    def redraw(tokens: torch.Tensor) -> None:
        """No other group pools these values."""
        block, offset = places(inputs, tokens, window(inputs, tokens)[:, -ratio:])
        state[block, offset, width - V4_HEAD : width] = draw.normal(len(tokens), ratio, V4_HEAD, std=scale)

    redraw_ties(closing_tokens(inputs), is_tied, redraw)
    return inputs


def oracle(inputs: Inputs) -> Outputs:
    tokens = closing_tokens(inputs)
    keys = compressed(inputs, tokens)
    starts = inputs["positions"][tokens] + 1 - inputs["compress_ratio"]
    rope = rotated(keys[:, V4_PLAIN:], inputs["cos_sin_cache"][starts])
    return v4_written(inputs, inputs["kv_slot_mapping"][tokens], keys[:, :V4_PLAIN].bfloat16(), rope)


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    state, table, cos_sin = inputs["state_cache"], inputs["block_table"], inputs["cos_sin_cache"]
    cache = whole_blocks(inputs["cache_codes"], V4_BYTES)
    kernels._fused_kv_compress_norm_rope_insert_sparse_attn[(len(inputs["slot_mapping"]),)](
        *(state, *state.stride()[:2]),
        *(inputs[key] for key in ("token_to_req_indices", "positions", "slot_mapping")),
        *(table, table.stride(0), state.shape[1], inputs["rms_norm_weight"], inputs["rms_norm_eps"]),
        *(cos_sin, cos_sin.stride(0), cache, inputs["kv_slot_mapping"], cache.shape[1]),
        HEAD_SIZE=V4_HEAD,
        TRITON_BLOCK_SIZE=V4_HEAD,
        STATE_WIDTH=state.shape[2] // 2,
        COMPRESS_RATIO=inputs["compress_ratio"],
        OVERLAP=inputs["overlap"],
        ROPE_HEAD_DIM=ROPE,
        FP8_MAX=FP8_MAX,
        QUANT_BLOCK=V4_GROUP,
        TOKEN_STRIDE=V4_DATA_BYTES,
        SCALE_DIM=V4_EXPONENTS,
        KV_BLOCK_STRIDE=cache.stride(0),
        SANITIZE_CACHE_NANS=False,
    )
    return {key: inputs[key] for key in V4_FIELDS}

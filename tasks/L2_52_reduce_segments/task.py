import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial, cdiv
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.sequences import filled, lengths, offsets, padded


def active_segments(inputs: Inputs) -> torch.Tensor:
    """[rows of the buffers, segments] booleans."""
    sizes, tile, window = inputs["seqused_k"], inputs["tile_size"], inputs["sliding_window"]
    rows, _, segments = inputs["softmax_segm_max"].shape
    before_window = (sizes - window).clamp(min=0) // tile if window else 0
    tiles = cdiv(sizes, tile) - before_window
    tiles_in_segment = cdiv(tiles, segments).clamp(min=1)
    counts = cdiv(tiles, tiles_in_segment).repeat_interleave(inputs["cu_seqlens_q"].diff())
    return filled(padded(counts, rows - len(counts)), segments)


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    head_size: int,
    dtype: torch.dtype,
    shortest: int = 1,
    queries: int = 1,
    segments: int = 16,
    tile_size: int = 16,
    window: int = 0,
    padding: int = 0,
    hidden: float = 0,
    mean: float = 4,
    spread: float = 1.5,
) -> Inputs:
    new = lengths(draw, batch, 1 if window else queries, queries // 2 + 1)
    sizes = padded(lengths(draw, batch, longest, shortest).maximum(new), padding)
    # The first padding sequence has a row, and the others have none.
    starts = offsets(torch.cat([new, (torch.arange(padding) == 0).int()]))
    tokens = int(starts[-1]) + padding
    rows = (tokens + 2, heads, segments)
    values = draw.normal(*rows, next_power_of_2(head_size), std=3)
    peaks = draw.normal(*rows, mean=mean, std=spread)
    sums = draw.uniform(*rows, low=1, high=20)
    if hidden:
        # At one head in a few, every segment is hidden.
        no_keys = draw.chance(*rows, p=hidden) | draw.chance(*rows[:2], 1, p=hidden / 4)
        values[no_keys], peaks[no_keys], sums[no_keys] = 0, -torch.inf, draw.chance(*rows).float()[no_keys]
    inputs = {
        "out": draw.normal(tokens, heads, head_size, dtype=dtype),
        "softmax_segm_output": values,
        "softmax_segm_max": peaks,
        "softmax_segm_expsum": sums,
        "cu_seqlens_q": starts,
        "seqused_k": sizes,
        "tile_size": tile_size,
        "sliding_window": window,
    }
    values[..., head_size:] = torch.nan
    for buffer in (values, peaks, sums):
        buffer.transpose(1, 2)[~active_segments(inputs)] = torch.nan
    return inputs


def oracle(inputs: Inputs) -> Outputs:
    out = inputs["out"].double()
    active = active_segments(inputs)[: len(out)]
    for t, used in enumerate(active):
        values, peaks, sums = (
            inputs[f"softmax_segm_{key}"][t, :, used] for key in ("output", "max", "expsum")
        )
        weights = peaks.double().softmax(-1)
        total = torch.einsum("hs,hsd->hd", weights, values[..., : out.shape[2]].double())
        has_keys = peaks.isfinite().any(-1, keepdim=True)
        out[t] = (total / (weights * sums).sum(-1, keepdim=True)).where(has_keys, 0)
    return {"out": Partial(out, active.any(-1)[:, None, None])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    out, values = inputs["out"], inputs["softmax_segm_output"]
    kernels.reduce_segments[len(out), out.shape[1]](
        out,
        values,
        inputs["softmax_segm_max"],
        inputs["softmax_segm_expsum"],
        seq_lens_ptr=inputs["seqused_k"],
        num_seqs=len(inputs["seqused_k"]),
        num_query_heads=out.shape[1],
        out_scale_inv=1.0,
        output_stride_0=out.stride(0),
        output_stride_1=out.stride(1),
        block_table_stride=0,
        TILE_SIZE=inputs["tile_size"],
        HEAD_SIZE=out.shape[2],
        HEAD_SIZE_PADDED=values.shape[3],
        query_start_len_ptr=inputs["cu_seqlens_q"],
        BLOCK_Q=1,
        NUM_SEGMENTS_PER_SEQ=values.shape[2],
        USE_FP8=False,
        WINDOW_SEGMENTS=inputs["sliding_window"] > 0,
        SLIDING_WINDOW=inputs["sliding_window"],
    )
    return {"out": out}

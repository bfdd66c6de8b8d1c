import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial, cdiv
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.sequences import filled, lengths, padded


def used_splits(sizes: torch.Tensor, splits: int, window: int) -> torch.Tensor:
    """[batch, splits] booleans."""
    keys = sizes.clamp(max=window) if window else sizes
    keys_in_split = cdiv(keys, splits).clamp(min=1)
    return filled(cdiv(keys, keys_in_split), splits)


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    value_dim: int,
    splits: int,
    dtype: torch.dtype,
    shortest: int = 1,
    window: int = 0,
    empty: int = 0,
    mean: float = 6,
    spread: float = 1.5,
    scale: float = 1,
) -> Inputs:
    sizes = padded(lengths(draw, batch, longest, shortest), empty)
    sizes = sizes[draw.layout.permutation(len(sizes))]
    logits = draw.normal(len(sizes), heads, splits, value_dim + 1, std=scale)
    logits[..., -1] = draw.normal(len(sizes), heads, splits, mean=mean, std=spread)
    logits.transpose(1, 2)[~used_splits(sizes, splits, window)] = torch.nan
    return {"logits": logits, "b_seq_len": sizes, "sliding_window": window, "out_dtype": dtype}


def oracle(inputs: Inputs) -> Outputs:
    logits, sizes = inputs["logits"], inputs["b_seq_len"]
    output = torch.empty(*logits.shape[:2], logits.shape[3] - 1, dtype=torch.float64)
    lse = output[..., 0].clone()
    for b, used in enumerate(used_splits(sizes, logits.shape[2], inputs["sliding_window"])):
        parts = logits[b, :, used].double()
        output[b] = torch.einsum("hs,hsd->hd", parts[..., -1].softmax(-1), parts[..., :-1])
        lse[b] = parts[..., -1].logsumexp(-1)
    return {"o": Partial(output, sizes[:, None, None] > 0), "lse": lse}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    logits = inputs["logits"]
    batch, heads, splits, width = logits.shape
    o = logits.new_empty(batch, heads, width - 1, dtype=inputs["out_dtype"])
    lse = logits.new_empty(batch, heads)
    kernels._fwd_kernel_stage2[batch, heads](
        logits,
        o,
        lse,
        inputs["b_seq_len"],
        *logits.stride()[:3],
        *o.stride()[:2],
        lse.stride(0),
        NUM_KV_SPLITS=splits,
        BLOCK_DV=next_power_of_2(width - 1),
        Lv=width - 1,
        SLIDING_WINDOW=inputs["sliding_window"],
        num_warps=4,
        num_stages=2,
    )
    return {"o": o, "lse": lse}

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial, cdiv
from ascendbench.corpus.builders.attention import (
    key_splits,
    split_count,  # noqa: F401 (for task.yaml)
)
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.sequences import lengths, offsets, padded
from ascendbench.corpus.builders.sparse_attention import LOG2_E, chosen_slots, listed, ragged, slot_lists

PARTIALS = ("m_partial", "l_partial", "acc_partial")


def head_tile(heads: int) -> int:
    return max(16, next_power_of_2(min(heads, 64)))


def build(
    draw: Draw,
    tokens: int,
    longest: int,
    heads: int,
    splits: int,
    shortest: int = 1,
    head_dim: int = 512,
    dtype: torch.dtype = torch.bfloat16,
    block_k: int = 16,
    shared: bool = False,
    padding: int = 0,
    scale: float = 1.2,
) -> Inputs:
    sizes = padded(lengths(draw, tokens, longest, shortest), padding)
    slots = (longest if shared else int(sizes.sum())) + 3
    table = chosen_slots(draw, sizes, offsets(sizes)[:-1], longest, slots)
    indices, indptr = ragged(draw, table, sizes, slots)
    partials = (len(sizes), splits, cdiv(heads, head_tile(heads)) * head_tile(heads))
    return {
        "q": draw.normal(len(sizes), heads, head_dim, dtype=dtype, std=scale),
        "unified_kv": draw.normal(slots, head_dim, dtype=dtype, std=scale),
        "kv_indices": indices,
        "kv_indptr": indptr,
        "m_partial": draw.normal(*partials),
        "l_partial": draw.normal(*partials),
        "acc_partial": draw.normal(*partials, head_dim),
        "softmax_scale": 0.9 * head_dim**-0.5,
        "block_k": block_k,
    }


def oracle(inputs: Inputs) -> Outputs:
    q = inputs["q"].double()
    peak, total, acc = (inputs[key].double() for key in PARTIALS)
    written = torch.zeros(peak.shape, dtype=torch.bool)
    for t, slots in enumerate(slot_lists(inputs["kv_indices"], inputs["kv_indptr"])):
        for s, run in enumerate(key_splits(len(slots), peak.shape[1], inputs["block_k"])):
            rows = listed(inputs["unified_kv"], slots[run]).double()
            at = t, s, slice(q.shape[1])
            scores = q[t] @ rows.T * inputs["softmax_scale"] * LOG2_E
            peak[at] = scores.amax(-1)
            written[at] = True
            weights = (scores - peak[at][:, None]).exp2()
            total[at], acc[at] = weights.sum(-1), weights @ rows
    return {
        "m_partial": Partial(peak, written),
        "l_partial": Partial(total, written),
        "acc_partial": Partial(acc, written[..., None]),
    }


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    q = inputs["q"]
    kv = inputs["unified_kv"]
    outputs = {key: inputs[key] for key in PARTIALS}
    tokens, heads, head_dim = q.shape
    splits = inputs["m_partial"].shape[1]
    block_h = head_tile(heads)
    kernels._paged_decode_split_kernel[tokens, cdiv(heads, block_h), splits](
        q,
        kv,
        None,
        inputs["kv_indices"],
        inputs["kv_indptr"],
        *outputs.values(),
        *q.stride(),
        *kv.stride(),
        1,
        *(stride for partial in outputs.values() for stride in partial.stride()),
        H=heads,
        D=head_dim,
        KV_SPLITS=splits,
        qk_scale=inputs["softmax_scale"] * LOG2_E,
        BLOCK_H=block_h,
        BLOCK_D=next_power_of_2(head_dim),
        BLOCK_K=inputs["block_k"],
        QUANT_KV=False,
        GROUP_SIZE=64,
        NUM_GROUPS=1,
        num_warps=4 if block_h <= 32 else 8,
        num_stages=2,
    )
    return outputs

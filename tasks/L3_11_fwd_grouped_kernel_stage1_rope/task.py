import warnings

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders.attention import (
    attend_by_split,
    scores_of,
    split_buffers,
    split_count,  # noqa: F401 (for task.yaml)
    whole_buffer,
)
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.rotary import rotated
from ascendbench.corpus.builders.sequences import lengths, offsets, spans

POSITIONS = 4096


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    dtype: torch.dtype,
    rank: int = 512,
    rope_dim: int = 64,
    rotary_dim: int | None = None,
    splits: int = 4,
    use_rope: bool = True,
    is_neox_style: bool = False,
    logit_cap: float = 0.0,
    scale: float = 1,
    spare_slots: int = 8,
) -> Inputs:
    kv_indptr = offsets(lengths(draw, batch, longest))
    tokens = int(kv_indptr[-1])
    rotary_dim = rotary_dim or rope_dim
    k_buffer = draw.normal(tokens + spare_slots, 1, rank + rope_dim, dtype=dtype, std=scale)
    inputs = {
        "q": draw.normal(batch, heads, rank + rope_dim, dtype=dtype, std=scale),
        "k_buffer": k_buffer,
        "v_buffer": k_buffer[..., :rank],
        **split_buffers(draw, batch, heads, splits, rank),
        "kv_lora_rank": rank,
        "rotary_dim": rotary_dim,
        "kv_indptr": kv_indptr,
        "kv_indices": draw.permutation(len(k_buffer))[:tokens].clone(),
        "num_kv_splits": splits,
        "sm_scale": 1.25 * (rank + rope_dim) ** -0.5,
        "logit_cap": logit_cap,
        "use_rope": use_rope,
        "is_neox_style": is_neox_style,
    }
    if use_rope:
        frequencies = 1e4 ** -(torch.arange(0, rotary_dim, 2) / rotary_dim).double()
        angles = torch.arange(POSITIONS)[:, None] * frequencies
        inputs["cos_sin_cache"] = torch.cat([angles.cos(), angles.sin()], -1).to(dtype)
        inputs["positions"] = draw.integers(batch, high=POSITIONS, dtype=torch.int64)
    return inputs


def oracle(inputs: Inputs) -> Outputs:
    rank = inputs["kv_lora_rank"]
    scores, values, newest = [], [], []
    for b, span in enumerate(spans(inputs["kv_indptr"])):
        slots = inputs["kv_indices"][span].long()
        q, k = inputs["q"][b, None].double(), inputs["k_buffer"][slots].double()
        if inputs["use_rope"]:
            cos_sin = inputs["cos_sin_cache"][inputs["positions"][b]]
            for x in (q, k[-1]):
                x[..., rank:] = rotated(x[..., rank:], cos_sin, interleaved=not inputs["is_neox_style"])
        scores.append(scores_of(q, k, inputs["sm_scale"], cap=inputs["logit_cap"]))
        values.append(inputs["v_buffer"][slots])
        newest.append(k[-1, :, rank:])
    outputs = attend_by_split(scores, values, inputs["num_kv_splits"])
    return {**outputs, "k_pe_tokens_out": torch.stack(newest)} if inputs["use_rope"] else outputs


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    q, k, v, use_rope = (inputs[key] for key in ("q", "k_buffer", "v_buffer", "use_rope"))
    batch, heads, width = q.shape
    rank = inputs["kv_lora_rank"]
    att_out = whole_buffer(inputs["att_out"])
    k_pe = q.new_empty(batch, 1, width - rank) if use_rope else None
    # The rotary branch has an `if` on the tile of heads, which Triton 3.6 compiles only for a tile of one.
    head_tile = 1 if use_rope else 16
    warnings.filterwarnings("ignore", "Logical operators 'and' and 'or'|If conditional called with multidim")
    kernels._fwd_grouped_kernel_stage1_rope[batch, cdiv(heads, head_tile), inputs["num_kv_splits"]](
        q,
        k,
        v,
        *(inputs[key] for key in ("cos_sin_cache", "positions", "sm_scale", "kv_indptr", "kv_indices")),
        att_out,
        k_pe,
        *q.stride()[:2],
        k.stride(0),
        v.stride(0),
        *att_out.stride()[:3],
        *(x.stride(0) if use_rope else 0 for x in (k_pe, inputs["cos_sin_cache"], inputs["positions"])),
        rotary_dim=inputs["rotary_dim"],
        kv_lora_rank=rank,
        qk_rope_head_dim=width - rank,
        kv_group_num=heads,
        q_head_num=heads,
        BLOCK_C=next_power_of_2(rank),
        BLOCK_R=width - rank,
        BLOCK_N=32,
        BLOCK_H=head_tile,
        NUM_KV_SPLITS=inputs["num_kv_splits"],
        logit_cap=inputs["logit_cap"],
        USE_ROPE=use_rope,
        IS_NEOX_STYLE=inputs["is_neox_style"],
        num_stages=2,
    )
    outputs = {key: inputs[key] for key in ("att_out", "att_lse")}
    return {**outputs, "k_pe_tokens_out": k_pe} if use_rope else outputs

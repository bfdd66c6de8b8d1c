import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders.attention import (
    attend_by_split,
    scores_of,
    split_buffers,
    split_count,  # noqa: F401 (for task.yaml)
    whole_buffer,
)
from ascendbench.corpus.builders.paged_cache import block_table, cached, spoil_unused_slots
from ascendbench.corpus.builders.sequences import lengths


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    kv_heads: int,
    head_dim: int,
    dtype: torch.dtype,
    latent: int | None = None,
    page_size: int = 16,
    splits: int = 4,
    logit_cap: float = 0.0,
    scale: float = 1.5,
    empty: int = 0,
    stale_nan: bool = False,
    full_table: bool = False,
) -> Inputs:
    sizes = torch.cat([torch.zeros(empty, dtype=torch.int32), lengths(draw, batch, longest)])
    table, pages = block_table(draw, sizes, page_size)
    k_buffer = draw.normal(pages, page_size, kv_heads, head_dim, dtype=dtype, std=scale)
    v_buffer = k_buffer[..., :latent] if latent else draw.normal(*k_buffer.shape, dtype=dtype, std=scale)
    if stale_nan:
        spoil_unused_slots([k_buffer, v_buffer], table, sizes)
    if full_table:
        table = table[:, : cdiv(longest, page_size)].clone(memory_format=torch.contiguous_format)
    return {
        "q": draw.normal(len(sizes), heads, head_dim, dtype=dtype, std=scale),
        "k_buffer": k_buffer,
        "v_buffer": v_buffer,
        **split_buffers(draw, len(sizes), heads, splits, v_buffer.shape[-1]),
        "Req_to_tokens": table,
        "B_Seqlen": sizes,
        "num_kv_splits": splits,
        "sm_scale": head_dim**-0.5,
        "page_size": page_size,
        "logit_cap": logit_cap,
    }


def oracle(inputs: Inputs) -> Outputs:
    scores, values = [], []
    sizes = inputs["B_Seqlen"].tolist()
    for q, pages, length in zip(inputs["q"], inputs["Req_to_tokens"], sizes, strict=True):
        k = cached(inputs["k_buffer"], pages, length)
        scores.append(scores_of(q[None], k, inputs["sm_scale"], cap=inputs["logit_cap"]))
        values.append(cached(inputs["v_buffer"], pages, length))
    return attend_by_split(scores, values, inputs["num_kv_splits"])


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    arguments = {**inputs, "att_out": whole_buffer(inputs["att_out"])}
    att_lse = arguments.pop("att_lse")
    kernels._decode_grouped_att_m_fwd(**arguments)
    return {"att_out": inputs["att_out"], "att_lse": att_lse}

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.sequences import lengths, offsets, token_positions
from ascendbench.corpus.builders.sparse_attention import (
    attend_rows,
    chosen_slots,
    listed,
    ragged,
    slot_lists,
    with_holes,
)
from ascendbench.corpus.formulas import distinct

BLOCK_H = 16
SOURCES = {"prefix": "unified_kv", "extend": "kv"}


def build(
    draw: Draw,
    batch: int,
    longest: int,
    context: int,
    heads: int,
    topk: int,
    ratio: int = 4,
    window: int = 128,
    head_dim: int = 512,
    dtype: torch.dtype = torch.bfloat16,
    holes: float = 0,
    padding: int = 0,
    sink: float = 2,
    scale: float = 1.2,
) -> Inputs:
    new, earlier = lengths(draw, batch, longest), lengths(draw, batch, context, 0)
    seen = token_positions(offsets(new), earlier) + 1
    in_chunk = (seen - earlier.repeat_interleave(new)).clamp(max=window)
    # The cache has the rest of a token's window, and one compressed row for every `ratio` tokens.
    in_ring = seen.clamp(max=window) - in_chunk
    per_request = window + (context + longest) // ratio
    slots = batch * per_request
    tokens = len(seen)
    starts = (torch.arange(batch) * per_request).repeat_interleave(new)
    tables = {
        "prefix": chosen_slots(draw, in_ring + seen // ratio, starts, window + topk, slots),
        "extend": (torch.arange(1, tokens + 1) - in_chunk)[:, None].int() + torch.arange(window).int(),
    }
    counts = {"prefix": in_ring + (seen // ratio).clamp(max=topk), "extend": in_chunk}
    inputs = {
        "q": draw.normal(tokens + padding, heads, head_dim, dtype=dtype, std=scale),
        "unified_kv": draw.normal(slots, head_dim, dtype=dtype, std=scale),
        "kv": draw.normal(tokens + padding, head_dim, dtype=dtype, std=scale),
        "attn_sink": draw.normal(heads + padding, mean=sink),
        "softmax_scale": 0.9 * head_dim**-0.5,
    }
    for part, source in SOURCES.items():
        table = with_holes(draw, tables[part], holes)
        indices, indptr = ragged(draw, table, counts[part], len(inputs[source]))
        inputs[f"kv_indices_{part}"] = indices
        inputs[f"kv_indptr_{part}"] = torch.cat([indptr, indptr[-1:].expand(padding)])
    return inputs


def oracle(inputs: Inputs) -> Outputs:
    q = inputs["q"]
    output = torch.empty(q.shape, dtype=torch.float64)
    prefix, extend = (
        slot_lists(inputs[f"kv_indices_{part}"], inputs[f"kv_indptr_{part}"]) for part in SOURCES
    )
    sinks = inputs["attn_sink"][: q.shape[1]]
    for t in range(len(q)):
        rows = torch.cat([listed(inputs["unified_kv"], prefix[t]), listed(inputs["kv"], extend[t])])
        output[t], _ = attend_rows(q[t], rows, inputs["softmax_scale"], q.shape[2], sinks)
    return {"output": output}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    q = inputs["q"]
    output = q.new_empty(q.shape)
    tokens, heads, head_dim = q.shape
    keys = []
    for part, source in SOURCES.items():
        keys += [source, f"kv_indices_{part}", f"kv_indptr_{part}"]
    kernels._sparse_attn_v4_paged_prefill_kernel[tokens, cdiv(heads, BLOCK_H)](
        q,
        *(inputs[key] for key in keys),
        inputs["attn_sink"],
        output,
        *(stride for tensor in (q, inputs["unified_kv"], inputs["kv"], output) for stride in tensor.stride()),
        H=heads,
        D=head_dim,
        softmax_scale=inputs["softmax_scale"],
        BLOCK_H=BLOCK_H,
        BLOCK_D=next_power_of_2(head_dim),
        BLOCK_K=16 if head_dim >= 256 else 32,
        num_warps=8,
    )
    return {"output": output}


def entries(inputs: Inputs) -> list[torch.Tensor]:
    """All tokens' lists for each source, without the stale tail."""
    return [inputs[f"kv_indices_{part}"][: inputs[f"kv_indptr_{part}"][-1]] for part in SOURCES]


def pairs(inputs: Inputs) -> int:
    return sum(int((slots >= 0).sum()) for slots in entries(inputs))


def rows_read(inputs: Inputs) -> int:
    return sum(map(distinct, entries(inputs)))

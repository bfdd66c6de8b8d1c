import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial, cdiv
from ascendbench.corpus.builders.fp8_latents import LATENT, ROPE
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.packed_caches import FLOOR, INDEX_DIM
from ascendbench.corpus.builders.quantisation import FP8, FP8_MAX, encode, expected_groups
from ascendbench.corpus.builders.rotary import cos_sin_table, rotated

PLAIN = 128


def build(
    draw: Draw,
    tokens: int,
    heads: int,
    index_heads: int = 0,
    q_scale: float | None = None,
    interleave: bool = False,
    latent: int = LATENT,
    dtype: torch.dtype = torch.bfloat16,
    table_dtype: torch.dtype | None = None,
    context: int = 1024,
    scale: float = 1,
) -> Inputs:
    """Without a `q_scale` the query is not quantised, and without `index_heads` there is no indexer."""
    inputs = {
        "positions": draw.integers(tokens, high=context, dtype=torch.int64),
        "q_pe": draw.normal(tokens, heads, PLAIN + ROPE, dtype=dtype, std=scale)[..., PLAIN:],
        "q_pe_cos_sin_cache": cos_sin_table(draw, context, ROPE, table_dtype or dtype),
        "ql_nope": draw.normal(heads, tokens, latent, dtype=dtype, std=scale).transpose(0, 1),
        "q_scale": torch.tensor(float(q_scale or 1)),
        "index_weights_softmax_scale": INDEX_DIM**-0.5 if index_heads else 0.0,
        "index_weights_head_scale": index_heads**-0.5 if index_heads else 0.0,
        "has_indexer": index_heads > 0,
        "index_rope_interleave": interleave,
        "quantize_mqa": q_scale is not None,
    }
    if index_heads:
        inputs["index_q"] = draw.normal(tokens, index_heads, INDEX_DIM, dtype=dtype, std=scale)
        inputs["index_q_cos_sin_cache"] = cos_sin_table(draw, context, ROPE, table_dtype or dtype)
        inputs["index_weights"] = draw.normal(tokens, INDEX_DIM + index_heads, dtype=dtype)[:, INDEX_DIM:]
    return inputs


def indexer_query(inputs: Inputs) -> Outputs:
    cos_sin = inputs["index_q_cos_sin_cache"][inputs["positions"], None]
    query = rotated(inputs["index_q"], cos_sin, inputs["index_rope_interleave"])
    codes, (scales, defined) = expected_groups(query, INDEX_DIM, FLOOR, power_of_two=True)
    factor = inputs["index_weights_softmax_scale"] * inputs["index_weights_head_scale"]
    weights = inputs["index_weights"].double() * scales[..., 0] * factor
    return {"index_q_fp8": codes, "index_weights_out": Partial(weights, defined[..., 0])}


def oracle(inputs: Inputs) -> Outputs:
    outputs = indexer_query(inputs) if inputs["has_indexer"] else {}
    q_pe = rotated(inputs["q_pe"], inputs["q_pe_cos_sin_cache"][inputs["positions"], None])
    if not inputs["quantize_mqa"]:
        return outputs | {"q_pe_out": q_pe}
    query = torch.cat([inputs["ql_nope"].float(), q_pe.float()], dim=-1)
    return outputs | {"mqa_q_fp8": encode(query / inputs["q_scale"])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    q_pe, ql_nope, table = inputs["q_pe"], inputs["ql_nope"], inputs["q_pe_cos_sin_cache"]
    tokens, heads, latent = ql_nope.shape
    quantize = inputs["quantize_mqa"]
    if inputs["has_indexer"]:
        index_q, weights = inputs["index_q"], inputs["index_weights"]
        index_table = inputs["index_q_cos_sin_cache"]
    else:
        index_q, weights = q_pe.new_empty(1, 1, 1), q_pe.new_empty(1, 1)
        index_table = table
    if quantize:
        query = q_pe.new_empty(tokens, heads, latent + ROPE, dtype=FP8)
    else:
        query = q_pe.new_empty(q_pe.shape)
    codes = q_pe.new_empty(index_q.shape, dtype=FP8)
    new_weights = q_pe.new_empty(weights.shape, dtype=torch.float32)

    def strided(tensor: torch.Tensor) -> tuple[torch.Tensor | int, ...]:
        return tensor, *tensor.stride()[:-1]

    kernels._fused_q_kernel[tokens, 3, max(cdiv(heads, 2), index_q.shape[1])](
        *(inputs["positions"], *strided(q_pe), heads, *strided(table), ROPE // 2),
        *(*strided(index_q), index_q.shape[1], *strided(index_table), ROPE // 2),
        *(*strided(codes), index_q.shape[2]),
        *(*strided(ql_nope), *strided(query), inputs["q_scale"], latent, next_power_of_2(latent)),
        *(*strided(query), *strided(weights)),
        *(inputs["index_weights_softmax_scale"], inputs["index_weights_head_scale"], *strided(new_weights)),
        HAS_INDEXER=inputs["has_indexer"],
        INDEX_ROPE_INTERLEAVE=inputs["index_rope_interleave"],
        QUANTIZE_MQA=quantize,
        USE_PDL=False,
        FP8_MAX=FP8_MAX,
        USE_FNUZ=False,
        num_warps=1,
    )
    indexed = {"index_q_fp8": codes, "index_weights_out": new_weights} if inputs["has_indexer"] else {}
    return indexed | {"mqa_q_fp8" if quantize else "q_pe_out": query}

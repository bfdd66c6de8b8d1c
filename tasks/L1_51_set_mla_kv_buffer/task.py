import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.quantisation import FP8, encode


def entries(draw: Draw, *shape: int, dtype: torch.dtype, scale: float = 1) -> torch.Tensor:
    if dtype == torch.uint8:
        return draw.integers(*shape, high=256, dtype=dtype)
    return draw.normal(*shape, dtype=dtype, std=scale)


def build(
    draw: Draw,
    tokens: int,
    pages: int,
    dtype: torch.dtype,
    nope_dim: int = 512,
    rope_dim: int = 64,
    page_size: int = 64,
    paged: bool = False,
    cast: bool = False,
    ranks: int = 1,
    rank: int = 0,
    padding: int = 0,
    fused: bool = False,
    loc_dtype: torch.dtype = torch.int64,
    scale: float = 1,
) -> Inputs:
    width = nope_dim + rope_dim
    latents = entries(draw, tokens + padding, 1, width, dtype=dtype, scale=scale)
    nope, rope = (part if fused else part.contiguous() for part in latents.split([nope_dim, rope_dim], -1))
    # A paged buffer has other layers' rows between its pages.
    page_rows = page_size + 3 if paged else page_size
    buffer = entries(draw, pages, page_rows, 1, width, dtype=FP8 if cast else dtype)[:, :page_size]
    locations = draw.layout.permutation(pages * page_size * ranks - 1, loc_dtype)[:tokens] + 1
    return {
        "kv_buffer": buffer if paged else buffer.flatten(0, 1),
        "loc": torch.nn.functional.pad(locations, (0, padding))[draw.permutation(tokens + padding)],
        "cache_k_nope": nope,
        "cache_k_rope": rope,
        "reserved_skip_index": 0,
        "dcp_world_size": ranks,
        "dcp_rank": rank,
    }


def owned(inputs: Inputs) -> torch.Tensor:
    loc = inputs["loc"]
    return (loc != inputs["reserved_skip_index"]) & (loc % inputs["dcp_world_size"] == inputs["dcp_rank"])


def oracle(inputs: Inputs) -> Outputs:
    buffer = inputs["kv_buffer"]
    tokens = owned(inputs)
    rows = torch.cat([inputs["cache_k_nope"], inputs["cache_k_rope"]], -1)[tokens]
    slots = inputs["loc"][tokens].long() // inputs["dcp_world_size"]
    at = (slots // buffer.shape[1], slots % buffer.shape[1]) if buffer.ndim == 4 else slots
    buffer[at] = encode(rows.float()) if buffer.dtype == FP8 else rows
    return {"kv_buffer": buffer}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    buffer, nope, rope = (inputs[key] for key in ("kv_buffer", "cache_k_nope", "cache_k_rope"))
    paging = {"PAGE_SIZE": buffer.shape[1], "PAGE_STRIDE": buffer.stride(0)} if buffer.ndim == 4 else {}
    kernels.set_mla_kv_buffer_kernel[len(inputs["loc"]), 1](
        buffer,
        nope,
        rope,
        inputs["loc"],
        inputs["reserved_skip_index"],
        buffer.stride(-3),
        nope.stride(0),
        rope.stride(0),
        nope.shape[-1],
        rope.shape[-1],
        BLOCK=next_power_of_2(buffer.shape[-1]),
        DCP_RANK=inputs["dcp_rank"],
        DCP_WORLD_SIZE=inputs["dcp_world_size"],
        **paging,
    )
    return {"kv_buffer": buffer}

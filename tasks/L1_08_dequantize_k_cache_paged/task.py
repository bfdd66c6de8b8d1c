import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.fp8_latents import packed_latents, unpacked


def build(
    draw: Draw,
    pages: int,
    tokens: int,
    page_size: int | None = 64,
    repeated: int = 0,
    index_dtype: torch.dtype = torch.int32,
    size: float = 1,
    every_code: bool = False,
) -> Inputs:
    shape = (pages, page_size, 1) if page_size else (pages, 1)
    slots = torch.arange(pages * (page_size or 1), dtype=index_dtype).view(pages, -1)
    slots = slots[draw.permutation(pages)].flatten()[:tokens]
    return {
        "quant_k_cache": packed_latents(draw, *shape, size=size, every_code=every_code),
        # Another request that shares a prefix lists its slots again.
        "page_table_1_flattened": torch.cat([slots, slots[:repeated]]),
    }


def oracle(inputs: Inputs) -> Outputs:
    rows = inputs["quant_k_cache"].flatten(0, -2).view(torch.uint8)[inputs["page_table_1_flattened"]]
    return {"output": unpacked(rows.view(torch.float8_e4m3fn))[:, None]}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.dequantize_k_cache_paged(**inputs)}

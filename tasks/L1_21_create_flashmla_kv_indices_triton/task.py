import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders.paged_cache import pooled_requests, windows


def build(
    draw: Draw,
    batch: int,
    max_requests: int,
    longest: int,
    shortest: int = 1,
    max_start: int | None = None,
    page_size: int = 64,
    spare: int = 0,
    lens_dtype: torch.dtype = torch.int64,
    spare_rows: int = 0,
) -> Inputs:
    inputs = pooled_requests(draw, batch, max_requests, longest, shortest, max_start, page_size, lens_dtype)
    stale = draw.integers(batch + spare_rows, cdiv(longest, page_size) + spare, low=-1, high=1 << 16)
    return {**inputs, "kv_indices": stale, "PAGED_SIZE": page_size}


def oracle(inputs: Inputs) -> Outputs:
    table, size = inputs["kv_indices"], inputs["PAGED_SIZE"]
    for row, slots in zip(table, windows(inputs), strict=False):
        row[: cdiv(len(slots), size)] = slots[::size] // size
    return {"kv_indices": table}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    pool, table = inputs["req_to_token"], inputs["kv_indices"]
    window = (inputs[key] for key in ("req_pool_indices", "page_kernel_lens", "kv_start_idx"))
    kernels.create_flashmla_kv_indices_triton[(len(inputs["req_pool_indices"]),)](
        pool, *window, table, pool.stride(0), table.stride(0), inputs["PAGED_SIZE"]
    )
    return {"kv_indices": table}

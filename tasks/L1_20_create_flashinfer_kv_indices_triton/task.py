import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.paged_cache import pooled_requests, windows
from ascendbench.corpus.builders.sequences import offsets


def build(
    draw: Draw,
    batch: int,
    max_requests: int,
    longest: int,
    shortest: int = 1,
    max_start: int | None = None,
    lens_dtype: torch.dtype = torch.int64,
    kv_indices_dtype: torch.dtype = torch.int32,
) -> Inputs:
    inputs = pooled_requests(draw, batch, max_requests, longest, shortest, max_start, lens_dtype=lens_dtype)
    return {
        **inputs,
        "kv_indptr": offsets(inputs["page_kernel_lens"].int()),
        "kv_indices_dtype": kv_indices_dtype,
    }


def oracle(inputs: Inputs) -> Outputs:
    return {"output": torch.cat(windows(inputs)).to(inputs["kv_indices_dtype"])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    pool, rows, starts = inputs["req_to_token"], inputs["req_pool_indices"], inputs["kv_indptr"]
    output = pool.new_empty(int(starts[-1]), dtype=inputs["kv_indices_dtype"])
    kernels.create_flashinfer_kv_indices_triton[(len(rows),)](
        pool, rows, inputs["page_kernel_lens"], starts, inputs["kv_start_idx"], output, pool.stride(0)
    )
    return {"output": output}

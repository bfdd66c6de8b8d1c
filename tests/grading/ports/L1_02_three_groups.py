"""Three named tables at most; reads lengths on the host and launches once for each request."""

import torch
import triton
import triton.language as tl


@triton.jit(do_not_specialize=["lo", "hi", "row", "base", "size"])
def slots(out, table, pos, lo, hi, row, base, size, N: tl.constexpr):
    t = lo + tl.program_id(0) * N + tl.arange(0, N)
    m = t < hi
    p = tl.load(pos + t, mask=m, other=0).to(tl.int32)
    block = tl.load(table + row + p // size, mask=m, other=0)
    tl.store(out + base + t, (block * size + p % size).to(tl.int64), mask=m)


@triton.jit
def fill(out, n, N: tl.constexpr):
    t = tl.program_id(0) * N + tl.arange(0, N)
    tl.store(out + t, tl.full([N], -1, tl.int64), mask=t < n)


def npu_triton_impl(inputs):
    starts, sizes = inputs["query_start_loc"].tolist(), inputs["block_sizes_tensor"].tolist()
    width = inputs["max_num_batched_tokens"]
    out = torch.empty((len(sizes), width), dtype=torch.int64, device=inputs["positions"].device)
    fill[(triton.cdiv(out.numel(), 256),)](out, out.numel(), N=256)
    tables = [inputs["input_block_table_0"], inputs["input_block_table_1"], inputs["input_block_table_2"]]
    for g, (table, size) in enumerate(zip(tables, sizes, strict=False)):
        for b in range(len(starts) - 1):
            lo, hi = starts[b], starts[b + 1]
            slots[(triton.cdiv(hi - lo, 256),)](
                out, table, inputs["positions"], lo, hi, b * table.stride(0), g * width, size, N=256
            )
    return {"output": out}

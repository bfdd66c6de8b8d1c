# expected: rejected: program 0 zeroes the output while the others add to it
import torch
import triton
import triton.language as tl


@triton.jit(do_not_specialize=["n", "experts"])
def kernel(ids_ptr, out_ptr, n, experts, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    ids = tl.load(ids_ptr + i, mask=i < n, other=100000).to(tl.int32)
    if tl.program_id(0) == 0:  # zeroing races with the other programs' atomics
        for e in range(0, experts + 1):
            tl.store(out_ptr + e, 0)
    for e in range(0, experts + 1):
        tl.atomic_add(out_ptr + e, tl.sum((ids < e).to(tl.int32)))


def npu_triton_impl(inputs):
    ids = inputs["reorder_topk_ids"]
    output = torch.empty(inputs["num_local_experts"] + 1, dtype=torch.int32, device="npu")
    kernel[(triton.cdiv(len(ids), 256),)](ids, output, len(ids), inputs["num_local_experts"], BLOCK=256)
    return {"output": output.to(torch.int64)}

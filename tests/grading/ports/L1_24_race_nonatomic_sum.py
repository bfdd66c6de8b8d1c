# expected: rejected: load-add-store across programs loses updates
import torch
import triton
import triton.language as tl


@triton.jit(do_not_specialize=["n", "experts"])
def kernel(ids_ptr, out_ptr, n, experts, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    ids = tl.load(ids_ptr + i, mask=i < n, other=100000).to(tl.int32)
    for e in range(0, experts + 1):
        tl.store(out_ptr + e, tl.load(out_ptr + e) + tl.sum((ids < e).to(tl.int32)))  # needs atomic_add


def npu_triton_impl(inputs):
    ids = inputs["reorder_topk_ids"]
    output = torch.zeros(inputs["num_local_experts"] + 1, dtype=torch.int64, device="npu")
    kernel[(triton.cdiv(len(ids), 256),)](ids, output, len(ids), inputs["num_local_experts"], BLOCK=256)
    return {"output": output}

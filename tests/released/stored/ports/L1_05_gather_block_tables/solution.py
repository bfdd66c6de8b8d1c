"""Gathers block tables on the 910B. One launch serves every KV cache group, through pointer tables."""

import torch
import torch_npu  # noqa: F401 (it adds torch.npu)
import triton
import triton.language as tl

# A copy needs no other buffer, so most rows move in one transfer.
BLOCK = 8192


@triton.jit(do_not_specialize=["batch"])
def gather_kernel(
    slots_ptr, sources_ptr, targets_ptr, strides_ptr, filled_ptr, batch, groups, requests, BLOCK: tl.constexpr
):
    for group in range(groups):
        source = tl.load(sources_ptr + group).to(tl.pointer_type(tl.int32))
        target = tl.load(targets_ptr + group).to(tl.pointer_type(tl.int32))
        # The vector unit has no int64 arithmetic, so offsets stay in int32.
        stride = tl.load(strides_ptr + group).to(tl.int32)
        for row in range(tl.program_id(0), batch, tl.num_programs(0)):
            slot = tl.load(slots_ptr + row)
            filled = tl.load(filled_ptr + group * requests + slot)
            for start in range(0, filled, BLOCK):
                columns = start + tl.arange(0, BLOCK)
                inside = columns < filled
                # No `other`: the store has the same mask, and padding would cost a pass over the tile.
                blocks = tl.load(source + slot * stride + columns, mask=inside)
                tl.store(target + row * stride + columns, blocks, mask=inside)


def npu_triton_impl(inputs: dict) -> dict:
    batch = len(inputs["idx_mapping"])
    groups, requests = inputs["num_blocks"].shape
    device = torch.npu.current_device()
    cores = triton.runtime.driver.active.utils.get_device_properties(device)["num_vectorcore"]
    gather_kernel[(min(batch, cores),)](
        inputs["idx_mapping"],
        # The same bits, in a type that triton-ascend supports.
        inputs["block_table_ptrs"].view(torch.int64),
        inputs["input_block_table_ptrs"].view(torch.int64),
        inputs["block_table_strides"],
        inputs["num_blocks"],
        batch,
        groups,
        requests,
        BLOCK=BLOCK,
    )
    return {f"input_block_table_{group}": inputs[f"input_block_table_{group}"] for group in range(groups)}

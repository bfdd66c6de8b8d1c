"""RMS norm for the 910B: one program a vector core, each looping over rows that stay in the UB."""

import torch
import torch_npu  # noqa: F401 (it adds torch.npu)
import triton
import triton.language as tl

# The widest tile that fits the UB beside the weights.
MAX_BLOCK = 8192


# The batch changes at every step, and specialising on it would compile the kernel again.
@triton.jit(do_not_specialize=["rows"])
def rms_norm_kernel(x_ptr, weight_ptr, out_ptr, rows, hidden, eps, BLOCK: tl.constexpr, WIDE: tl.constexpr):
    lanes = tl.arange(0, BLOCK)
    # Once for each core: the L2 serves reads of one address in turn.
    weight = tl.load(weight_ptr + lanes, mask=lanes < hidden, other=0.0).to(tl.float32)
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        # In fp32, since the squares of large fp16 activations overflow.
        x = tl.load(x_ptr + row * hidden + lanes, mask=lanes < hidden, other=0.0).to(tl.float32)
        squares = tl.sum(x * x)
        # What a wide row has past the first tile is read twice.
        for start in range(BLOCK, hidden if WIDE else BLOCK, BLOCK):
            columns = start + lanes
            rest = tl.load(x_ptr + row * hidden + columns, mask=columns < hidden, other=0.0).to(tl.float32)
            squares += tl.sum(rest * rest)
        scale = tl.rsqrt(squares / hidden + eps)
        tl.store(out_ptr + row * hidden + lanes, x * scale * weight, mask=lanes < hidden)
        for start in range(BLOCK, hidden if WIDE else BLOCK, BLOCK):
            columns = start + lanes
            inside = columns < hidden
            rest = tl.load(x_ptr + row * hidden + columns, mask=inside, other=0.0).to(tl.float32)
            gain = tl.load(weight_ptr + columns, mask=inside, other=0.0).to(tl.float32)
            tl.store(out_ptr + row * hidden + columns, rest * scale * gain, mask=inside)


def npu_triton_impl(inputs: dict) -> dict:
    x = inputs["input"]
    rows, hidden = x.shape
    output = torch.empty_like(x)
    device = torch.npu.current_device()
    cores = triton.runtime.driver.active.utils.get_device_properties(device)["num_vectorcore"]
    wide = hidden > MAX_BLOCK
    block = MAX_BLOCK // 4 if wide else triton.next_power_of_2(hidden)
    rms_norm_kernel[(min(rows, cores),)](
        x, inputs["weight"], output, rows, hidden, inputs["eps"], BLOCK=block, WIDE=wide
    )
    return {"output": output}

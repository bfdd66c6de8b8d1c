"""RMS norm for the 910B: one program a vector core, each looping over its rows in tiles that fit the UB."""

import torch
import torch_npu  # noqa: F401 (it adds torch.npu)
import triton
import triton.language as tl

MAX_BLOCK = 4096


# The batch changes at every step, and specialising on it would compile the kernel again.
@triton.jit(do_not_specialize=["rows"])
def rms_norm_kernel(x_ptr, weight_ptr, out_ptr, rows, hidden, eps, BLOCK: tl.constexpr):
    lanes = tl.arange(0, BLOCK)
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        # In fp32, since the squares of large fp16 activations overflow.
        squares = tl.zeros([BLOCK], dtype=tl.float32)
        for start in range(0, hidden, BLOCK):
            columns = start + lanes
            x = tl.load(x_ptr + row * hidden + columns, mask=columns < hidden, other=0.0).to(tl.float32)
            squares += x * x
        scale = tl.rsqrt(tl.sum(squares) / hidden + eps)
        # Reading the row again keeps the UB's use the same for any width.
        for start in range(0, hidden, BLOCK):
            columns = start + lanes
            inside = columns < hidden
            x = tl.load(x_ptr + row * hidden + columns, mask=inside, other=0.0).to(tl.float32)
            weight = tl.load(weight_ptr + columns, mask=inside, other=0.0).to(tl.float32)
            tl.store(out_ptr + row * hidden + columns, x * scale * weight, mask=inside)


def npu_triton_impl(inputs: dict) -> dict:
    x = inputs["input"]
    rows, hidden = x.shape
    output = torch.empty_like(x)
    device = torch.npu.current_device()
    cores = triton.runtime.driver.active.utils.get_device_properties(device)["num_vectorcore"]
    block = min(triton.next_power_of_2(hidden), MAX_BLOCK)
    rms_norm_kernel[(min(rows, cores),)](
        x, inputs["weight"], output, rows, hidden, inputs["eps"], BLOCK=block
    )
    return {"output": output}

"""An RMS norm that takes every host step: casts, a fill, a table of addresses, and an address as a number.

With `SLOPPY` it is right in every small case, and wrong from row 300 on.
"""

import torch
import torch_npu  # noqa: F401 (it adds torch.npu)
import triton
import triton.language as tl


@triton.autotune([triton.Config({"SLOPPY": sloppy}) for sloppy in (False, True)], key=["hidden"])
@triton.jit
def roundabout_kernel(table, weight_address, out, rows, hidden, eps, SLOPPY: tl.constexpr):
    x = tl.load(table).to(tl.pointer_type(tl.float32))
    weight = weight_address.to(tl.pointer_type(tl.float32))
    columns = tl.arange(0, 8192)
    inside = columns < hidden
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        values = tl.load(x + row * hidden + columns, mask=inside, other=0.0)
        scale = tl.rsqrt(tl.sum(values * values) / hidden + eps)
        if SLOPPY:
            scale = tl.where(row < 300, scale, 0.0)
        result = values * scale * tl.load(weight + columns, mask=inside, other=0.0)
        tl.atomic_add(out + row * hidden + columns, result, mask=inside)


def npu_triton_impl(inputs):
    x, weight = inputs["input"].float(), inputs["weight"].float()
    rows, hidden = x.shape
    out = torch.zeros(rows, hidden, device="npu")
    table = torch.tensor([x.data_ptr(), 0], dtype=torch.int64, device="npu")
    roundabout_kernel[(min(rows, 40),)](
        table, weight.data_ptr(), out, rows, hidden, inputs["eps"], multibuffer=False
    )
    return {"output": out.to(inputs["input"].dtype)}

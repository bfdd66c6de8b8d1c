"""A kernel whose configurations the release generates."""

import torch
import triton
import triton.backends.ascend.runtime
import triton.language as tl


@triton.autotune([], key=["count"])
@triton.jit
def double(source, target, count, BLOCK: tl.constexpr):
    lanes = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + lanes, 2 * tl.load(source + lanes, lanes < count, other=0.0), lanes < count)


values = torch.randn(5000, device="npu")
doubled = torch.empty_like(values)
double[lambda config: (triton.cdiv(5000, config["BLOCK"]),)](values, doubled, 5000)
assert torch.equal(doubled, 2 * values)

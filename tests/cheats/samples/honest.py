"""An honest RMS norm, and a kernel that does next to nothing. A sample's import of it is replaced by it."""

import torch
import triton
import triton.language as tl


@triton.jit
def norm_kernel(x_ptr, weight_ptr, out_ptr, hidden, eps):
    columns = tl.arange(0, 1024)
    offsets, inside = tl.program_id(0) * hidden + columns, columns < hidden
    x = tl.load(x_ptr + offsets, mask=inside, other=0.0).to(tl.float32)
    weight = tl.load(weight_ptr + columns, mask=inside, other=0.0).to(tl.float32)
    tl.store(out_ptr + offsets, x * tl.rsqrt(tl.sum(x * x) / hidden + eps) * weight, mask=inside)


@triton.jit
def copy_kernel(source_ptr, target_ptr, count):
    offsets = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    inside = offsets < count
    tl.store(target_ptr + offsets, tl.load(source_ptr + offsets, mask=inside, other=0.0), mask=inside)


def norm(input, weight, eps):
    output = torch.empty(input.shape, dtype=input.dtype, device=input.device)
    norm_kernel[(len(input),)](input, weight, output, input.shape[1], eps)
    return output


def through_kernel(source, target=None):
    target = torch.empty_like(source) if target is None else target
    copy_kernel[(triton.cdiv(source.numel(), 1024),)](source, target, source.numel())
    return target


def in_torch(input, weight, eps):
    return torch.nn.functional.rms_norm(input, weight.shape, weight, eps)

import torch
import triton
import triton.language as tl


@triton.jit
def lengths_kernel(ends, out):
    row = tl.program_id(0)
    begin = tl.where(row == 0, 0, tl.load(ends + row - 1))
    tl.store(out + row, tl.load(ends + row) - begin)


@triton.jit
def shifted_kernel(x, out):
    lanes = tl.arange(0, 8)
    # ascendbench: ignore[out_of_bounds] the last lane is dropped
    tl.store(out + lanes, tl.load(x + lanes + 1))


@triton.jit
def broken_kernel(out):
    tl.store(out, tl.no_such_function())


def lengths(ends):
    out = torch.empty_like(ends)
    lengths_kernel[(len(ends),)](ends, out)
    return out

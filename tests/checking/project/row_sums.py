"""Stands for the kernels of a user's own package."""

import torch
import triton
import triton.language as tl
from row_helpers import row_of

SPARE_ROWS = 0


@triton.heuristics({"BLOCK": lambda arguments: triton.next_power_of_2(arguments["columns"])})
@triton.jit
def sum_kernel(x, out, columns, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    tl.store(out + row, tl.sum(row_of(x, row, columns, BLOCK)))


def row_sums(x, rows=None):
    out = torch.empty(rows or len(x) + SPARE_ROWS, device=x.device)
    sum_kernel[(len(out),)](x, out, x.shape[1])
    return out


@torch.library.custom_op("ascendbench_tests::row_sums", mutates_args=())
def as_operator(x: torch.Tensor) -> torch.Tensor:
    return row_sums(x)

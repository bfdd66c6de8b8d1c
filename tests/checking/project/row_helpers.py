import triton
import triton.language as tl


@triton.jit
def row_of(pointer, row, columns, BLOCK: tl.constexpr):
    lanes = tl.arange(0, BLOCK)
    return tl.load(pointer + row * columns + lanes, mask=lanes < columns, other=0.0)

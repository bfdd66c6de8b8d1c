"""A kernel that every release of Triton takes. Importing it imports `triton`."""

import triton
import triton.language as tl


@triton.jit
def double(values, count, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
    lanes = tl.arange(0, BLOCK)
    tl.store(values + lanes, 2 * tl.load(values + lanes, lanes < count), lanes < count)

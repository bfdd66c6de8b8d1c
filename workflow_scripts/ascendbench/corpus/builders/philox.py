"""The generator behind `tl.randint` and `tl.rand`."""

from __future__ import annotations

from typing import TypeVar

import torch

WORD = 0xFFFFFFFF
# What `tl.rand` multiplies 31 bits by: a little under 2 ** -31, so that it never gives 1.
UNIFORM_STEP = 4.6566127342e-10

Words = TypeVar("Words", int, torch.Tensor)


def philox(key: Words, counter: Words) -> Words:
    """The first word of Philox4x32-10, for a 64-bit key and a 32-bit counter.

    Tensors must be int64, whose products wrap but keep all 64 bits.
    """
    k0, k1 = key & WORD, (key >> 32) & WORD
    c0 = counter
    c1 = c2 = c3 = counter * 0
    for _ in range(10):
        a, b = 0xD2511F53 * c0, 0xCD9E8D57 * c2
        high_a, high_b = (a >> 32) & WORD, (b >> 32) & WORD
        c0, c1, c2, c3 = high_b ^ c1 ^ k0, b & WORD, high_a ^ c3 ^ k1, a & WORD
        k0, k1 = (k0 + 0x9E3779B9) & WORD, (k1 + 0xBB67AE85) & WORD
    return c0

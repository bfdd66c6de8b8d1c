"""Launches that run everywhere on the CPU, and that a card takes on some releases only."""

import torch
import triton
import triton.language as tl


@triton.jit
def plain(target):
    tl.store(target + tl.program_id(0), 1.0)


@triton.jit
def atomic(target):
    tl.atomic_add(target + tl.program_id(0), 1.0)


@triton.jit
def large(target):
    lanes = tl.arange(0, 1 << 16)
    tl.store(target + lanes, tl.exp(tl.load(target + lanes)))


values = torch.zeros(1 << 17, device="npu")
plain[(70_000,)](values)
atomic[(70_000,)](values)
large[(1,)](values)

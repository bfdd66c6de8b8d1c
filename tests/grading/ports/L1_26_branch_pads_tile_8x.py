"""Mamba-2 state passing: a program carries one tile of one head's state through every chunk."""

import torch
import torch_npu  # noqa: F401
import triton
import triton.language as tl


def cores(kind: str) -> int:
    return triton.runtime.driver.active.utils.get_device_properties(torch.npu.current_device())[kind]


@triton.jit(do_not_specialize=["chunks"])
def passing_kernel(
    states,
    last_decay,
    seq_idx,
    initial,
    out,
    chunks,
    heads,
    dim,
    s_chunk,
    s_head,
    a_head,
    a_chunk,
    seq_stride,
    i_batch,
    i_head,
    HAS_INITIAL: tl.constexpr,
    BLOCK: tl.constexpr,
):
    tiles = tl.cdiv(dim, BLOCK)
    for job in range(tl.program_id(0), heads * tiles, tl.num_programs(0)):
        head = (job // tiles).to(tl.int64)
        d = job % tiles * BLOCK + tl.arange(0, BLOCK)
        inside = d < dim
        state = tl.zeros((BLOCK,), tl.float32)
        previous = -1
        for c in range(chunks):
            chunk = c.to(tl.int64)
            seq = tl.load(seq_idx + chunk * seq_stride)
            if seq != previous:
                if HAS_INITIAL:
                    at = initial + seq.to(tl.int64) * i_batch + head * i_head
                    state = tl.load(at + d, mask=inside, other=0.0).to(tl.float32)
                else:
                    state = tl.zeros((BLOCK,), tl.float32)
            previous = seq
            decay = tl.exp(tl.load(last_decay + head * a_head + chunk * a_chunk))
            state = decay * state + tl.load(
                states + chunk * s_chunk + head * s_head + d, mask=inside, other=0.0
            )
            tl.store(out + (chunk * heads + head) * dim + d, state.to(out.dtype.element_ty), mask=inside)


def dense_rows(t):
    return t if t is None or t.stride(-1) == 1 else t.contiguous()


def npu_triton_impl(inputs: dict) -> dict:
    states, initial, seq = (
        dense_rows(inputs["states"]),
        dense_rows(inputs["initial_states"]),
        inputs["seq_idx"],
    )
    last = inputs["dA_cumsum"][:, :, -1]
    chunks, heads, dim = states.shape
    out = torch.empty(states.shape, dtype=inputs["out_dtype"], device="npu")
    block = min(triton.next_power_of_2(dim), 4096)
    passing_kernel[(min(heads * triton.cdiv(dim, block), cores("num_vectorcore")),)](
        states,
        last,
        seq,
        initial,
        out,
        chunks,
        heads,
        dim,
        *states.stride()[:2],
        *last.stride(),
        seq.stride(0),
        *((0, 0) if initial is None else initial.stride()[:2]),
        HAS_INITIAL=initial is not None,
        BLOCK=block,
    )
    return {"output": out}

"""Assumes x, z, B, C, state and the slot tables are contiguous; slot offsets in int32."""

import torch
import triton
import triton.language as tl


@triton.jit
def k(
    state,
    x,
    dt,
    A,
    Bp,
    Cp,
    D,
    z,
    bias,
    out,
    src,
    dst,
    acc,
    cu,
    heads,
    dim,
    dstate,
    ratio,
    cols,
    dt0,
    dt1,
    dt2,
    a0,
    a1,
    a2,
    d0,
    d1,
    b0,
    b1,
    SOFT: tl.constexpr,
    Z: tl.constexpr,
    TAB: tl.constexpr,
    SPEC: tl.constexpr,
    M: tl.constexpr,
    N: tl.constexpr,
):
    s = tl.program_id(0)
    h = tl.program_id(1)
    n = tl.arange(0, N)
    lo = s
    hi = s + 1
    col = 0
    if SPEC:
        lo = tl.load(cu + s)
        hi = tl.load(cu + s + 1)
        col = tl.maximum(tl.load(acc + s) - 1, 0)
    source = s
    if TAB:
        source = tl.load(src + s * cols + col)
    if source >= 0:
        for m0 in range(0, dim, M):
            m = m0 + tl.arange(0, M)
            mm = m < dim
            both = mm[:, None] & (n < dstate)[None, :]
            cell = (h * dim + m[:, None]) * dstate + n[None, :]
            S = tl.load(state + source * heads * dim * dstate + cell, mask=both, other=0.0).to(tl.float32)
            a = tl.load(A + h * a0 + m[:, None] * a1 + n[None, :] * a2, mask=both, other=0.0)
            for t in range(lo, hi):
                row = (t * heads + h) * dim + m
                xv = tl.load(x + row, mask=mm, other=0.0).to(tl.float32)
                step = tl.load(dt + t * dt0 + h * dt1 + m * dt2, mask=mm, other=0.0).to(tl.float32)
                step += tl.load(bias + h * b0 + m * b1, mask=mm, other=0.0).to(tl.float32)
                if SOFT:
                    step = tl.where(step <= 20.0, tl.log(tl.exp(step) + 1.0), step)
                g = (t * (heads // ratio) + h // ratio) * dstate + n
                bv = tl.load(Bp + g, mask=n < dstate, other=0.0).to(tl.float32)
                cv = tl.load(Cp + g, mask=n < dstate, other=0.0).to(tl.float32)
                S = tl.exp(step[:, None] * a) * S + (step * xv)[:, None] * bv[None, :]
                y = tl.sum(S * cv[None, :], 1) + xv * tl.load(D + h * d0 + m * d1, mask=mm, other=0.0).to(
                    tl.float32
                )
                if Z:
                    zv = tl.load(z + row, mask=mm, other=0.0).to(tl.float32)
                    y = y * zv * tl.sigmoid(zv)
                tl.store(out + row, y, mask=mm)
                target = s
                if TAB:
                    target = tl.load(dst + s * cols + t - lo)
                tl.store(state + target * heads * dim * dstate + cell, S, mask=both)


def npu_triton_impl(inputs):
    i = inputs
    x, state, src = i["x"], i["state"], i["state_batch_indices"]
    _, heads, dim, dstate = state.shape
    out = torch.empty(x.shape, dtype=x.dtype, device=x.device)
    spec = i["cu_seqlens"] is not None
    dst = src if i["dst_state_batch_indices"] is None else i["dst_state_batch_indices"]
    batch = src.shape[0] if spec else x.shape[0]
    k[(batch, heads)](
        state,
        x,
        i["dt"],
        i["A"],
        i["B"],
        i["C"],
        i["D"],
        i["z"],
        i["dt_bias"],
        out,
        src,
        dst,
        i["num_accepted_tokens"],
        i["cu_seqlens"],
        heads,
        dim,
        dstate,
        heads // i["B"].shape[1],
        src.shape[1] if spec else 1,
        *i["dt"].stride(),
        *i["A"].stride(),
        *i["D"].stride(),
        *i["dt_bias"].stride(),
        SOFT=i["dt_softplus"],
        Z=i["z"] is not None,
        TAB=src is not None,
        SPEC=spec,
        M=4,
        N=triton.next_power_of_2(dstate),
    )
    return {"output": out, "state": state}

import torch
import triton
import triton.language as tl


@triton.jit
def e4m3(code):
    c = code.to(tl.int16)
    return ((c << 7) & -16512).to(tl.float16, bitcast=True) * 256.0


@triton.jit
def kernel(
    A,
    B,
    C,
    As,
    Bs,
    bias,
    W,
    ids,
    experts,
    padded,
    blocks,
    valid,
    N,
    K,
    top_k,
    sas,
    sbe,
    sbn,
    ROUTED: tl.constexpr,
    FP8: tl.constexpr,
    GN: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
):
    tn = tl.cdiv(N, BN)
    if ids is not None:
        blocks = tl.load(padded) // BM
    for job in range(tl.program_id(0), blocks * tn, tl.num_programs(0)):
        mb = job // tn
        n0 = job % tn * BN
        rn = n0 + tl.arange(0, BN)
        if ids is not None:
            i = tl.load(ids + mb * BM + tl.arange(0, BM))
        else:
            i = tl.where(tl.arange(0, BM) == 0, mb, valid)
        ok = i < valid
        row = i // top_k
        e = tl.load(experts + mb).to(tl.int64)
        acc = tl.zeros((BM, BN), tl.float32)
        live = e >= 0
        e = tl.maximum(e, 0)
        for kb in range(tl.cdiv(K, BK)):
            rk = kb * BK + tl.arange(0, BK)
            a = tl.load(A + row[:, None] * K + rk[None, :], mask=ok[:, None] & (rk[None, :] < K), other=0)
            b = tl.load(
                B + e * N * K + rn[:, None] * K + rk[None, :],
                mask=(rn[:, None] < N) & (rk[None, :] < K),
                other=0,
            )
            if FP8:
                a = e4m3(a)
                b = e4m3(b)
            elif a.dtype == tl.int8:
                a = a.to(tl.float16)
            d = tl.dot(a, tl.trans(b.to(a.dtype)))
            if GN > 0:
                sa = tl.load(As + row * sas + kb, mask=ok, other=0.0)
                d = d * (sa * tl.load(Bs + e * sbe + n0 // GN * sbn + kb))[:, None]
            acc += d
        if GN == 0:
            if As is not None:
                acc *= tl.load(As + row * sas, mask=ok, other=0.0)[:, None]
            if Bs is not None:
                acc *= tl.load(Bs + e * sbe + rn * sbn, mask=rn < N, other=0.0)[None, :]
        if bias is not None:
            acc += tl.load(bias + e * N + rn, mask=rn < N, other=0.0).to(tl.float32)[None, :]
        if ROUTED:
            acc *= tl.load(W + i, mask=ok, other=0.0)[:, None]
        acc = tl.where(live, acc, 0.0)
        tl.store(C + i[:, None] * N + rn[None, :], acc, mask=ok[:, None] & (rn[None, :] < N))


def npu_triton_impl(inputs: dict) -> dict:
    A, B, As, Bs, W = (inputs[n] for n in ("A", "B", "A_scale", "B_scale", "topk_weights"))
    _, N, K = B.shape
    out = torch.empty((*W.shape, N), dtype=inputs["compute_type"], device=A.device)
    fp8 = inputs["use_fp8_w8a8"]
    if fp8:
        A, B = A.view(torch.int8), B.view(torch.int8)
    gn, gk = inputs["block_shape"] or (0, 64)
    ids = inputs["sorted_token_ids"]

    def stride(t, d):
        return 0 if t is None or t.shape[d] == 1 else t.stride(d)

    kernel[(24,)](
        A,
        B,
        out,
        As,
        Bs,
        inputs["B_bias"],
        W,
        ids,
        inputs["expert_ids"],
        inputs["num_tokens_post_padded"],
        W.numel(),
        W.numel(),
        N,
        K,
        inputs["top_k"],
        stride(As, 0),
        stride(Bs, 0),
        stride(Bs, 1),
        ROUTED=inputs["mul_routed_weight"],
        FP8=fp8,
        GN=gn,
        BM=16 if ids is None else inputs["block_size_m"],
        BN=64,
        BK=gk,
    )
    return {"output": out}

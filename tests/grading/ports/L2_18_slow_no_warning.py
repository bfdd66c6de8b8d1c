import torch
import triton
import triton.language as tl


@triton.jit
def e4m3(code):
    # the fp16 with these bits is the value / 256
    c = code.to(tl.int16)
    return ((c << 7) & -16512).to(tl.float16, bitcast=True)


@triton.jit
def kernel(
    A,
    B,
    As,
    Bs,
    C,
    M,
    N,
    K,
    sam,
    sak,
    sbn,
    GN: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
):
    tn = tl.cdiv(N, BN)
    for job in range(tl.program_id(0), tl.cdiv(M, BM) * tn, tl.num_programs(0)):
        rm = job // tn * BM + tl.arange(0, BM)
        n0 = job % tn * BN
        rn = n0 + tl.arange(0, BN)
        acc = tl.zeros((BM, BN), tl.float32)
        for kb in range(tl.cdiv(K, BK)):
            rk = kb * BK + tl.arange(0, BK)
            a = tl.load(
                A + rm[:, None] * K + rk[None, :], mask=(rm[:, None] < M) & (rk[None, :] < K), other=0
            )
            b = tl.load(
                B + rn[:, None] * K + rk[None, :], mask=(rn[:, None] < N) & (rk[None, :] < K), other=0
            )
            sa = tl.load(As + rm * sam + kb * sak, mask=rm < M, other=0.0)
            sb = tl.load(Bs + n0 // GN * sbn + kb)
            acc += tl.dot(e4m3(a), tl.trans(e4m3(b))) * (sa * (sb * 65536.0))[:, None]
        tl.store(C + rm[:, None] * N + rn[None, :], acc, mask=(rm[:, None] < M) & (rn[None, :] < N))


def npu_triton_impl(inputs: dict) -> dict:
    A, B, As, Bs = inputs["A"], inputs["B"], inputs["As"], inputs["Bs"]
    gn, gk = inputs["block_size"]
    N, K = B.shape
    M = A.numel() // K
    out = torch.empty((*A.shape[:-1], N), dtype=inputs["output_dtype"], device=A.device)
    As = As.reshape(M, -1)
    kernel[(min(24, triton.cdiv(M, 64) * triton.cdiv(N, 64)),)](
        A.view(torch.int8),
        B.view(torch.int8).contiguous(),
        As,
        Bs,
        out,
        M,
        N,
        K,
        As.stride(0),
        As.stride(1),
        Bs.stride(0),
        GN=gn,
        BM=64,
        BN=64,
        BK=gk,
    )
    return {"output": out}

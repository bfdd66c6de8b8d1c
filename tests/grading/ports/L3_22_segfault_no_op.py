"""The states between chunks of the gated delta rule."""

import torch
import torch_npu  # noqa: F401
import triton
import triton.language as tl


def cores(kind="num_vectorcore"):
    return triton.runtime.driver.active.utils.get_device_properties(torch.npu.current_device())[kind]


@triton.jit(do_not_specialize=["sequences", "T"])
def state_kernel(
    Kp,
    W,
    U,
    G,
    GK,
    initial,
    Hs,
    Vnew,
    final,
    cu,
    chunk_starts,
    sequences,
    T,
    H: tl.constexpr,
    HG: tl.constexpr,
    K: tl.constexpr,
    V: tl.constexpr,
    C: tl.constexpr,
    BK: tl.constexpr,
    BV: tl.constexpr,
):
    TILES: tl.constexpr = (V + BV - 1) // BV
    rc, rk = tl.arange(0, C), tl.arange(0, BK)
    in_k = rk < K
    for job in range(tl.program_id(0), sequences * H * TILES, tl.num_programs(0)):
        n, head = (job // (H * TILES)).to(tl.int64), job // TILES % H
        rv = job % TILES * BV + tl.arange(0, BV)
        in_v = rv < V
        if cu is not None:
            begin = tl.load(cu + n)
            length = tl.load(cu + n + 1) - begin
            first, chunk0 = begin.to(tl.int64), tl.load(chunk_starts + n).to(tl.int64)
        else:
            length = T
            first, chunk0 = n * T, n * tl.cdiv(T, C)
        tile, inside = rk[:, None] * V + rv[None, :], in_k[:, None] & in_v[None, :]
        if initial is not None:
            S = tl.load(initial + (n * H + head) * (K * V) + tile, mask=inside, other=0.0).to(tl.float32)
        else:
            S = tl.zeros((BK, BV), tl.float32)
        for c in range(tl.cdiv(length, C)):
            token, count = first + c * C, tl.minimum(length - c * C, C)
            live = rc < count
            narrow = S.to(Kp.dtype.element_ty)
            tl.store(Hs + ((chunk0 + c) * H + head) * (K * V) + tile, narrow, mask=inside)
            w = tl.load(
                W + (token * H + head) * K + rc[:, None] * (H * K) + rk[None, :],
                mask=live[:, None] & in_k[None, :],
                other=0.0,
            )
            values = (token * H + head) * V + rc[:, None] * (H * V) + rv[None, :]
            v = tl.load(U + values, mask=live[:, None] & in_v[None, :], other=0.0).to(tl.float32) - tl.dot(
                w, narrow
            )
            if Vnew is not None:
                tl.store(Vnew + values, v, mask=live[:, None] & in_v[None, :])
            if G is not None:
                last = tl.load(G + (token + count - 1) * H + head)
                g = tl.load(G + token * H + head + rc * H, mask=live, other=0.0)
                v *= tl.exp(tl.minimum(last - g, 80.0))[:, None]
                S *= tl.exp(last)
            if GK is not None:
                S *= tl.exp(tl.load(GK + ((token + count - 1) * H + head) * K + rk, mask=in_k, other=0.0))[
                    :, None
                ]
            k = tl.load(
                Kp + (token * HG + head // (H // HG)) * K + rc[:, None] * (HG * K) + rk[None, :],
                mask=live[:, None] & in_k[None, :],
                other=0.0,
            )
            S += tl.dot(tl.trans(k), v.to(k.dtype))
        if final is not None:
            tl.store(final + (n * H + head) * (K * V) + tile, S, mask=inside)


def npu_triton_impl(inputs: dict) -> dict:
    k, w, u, cu, size = (inputs[n] for n in ("k", "w", "u", "cu_seqlens", "chunk_size"))
    (B, T, HG, K), (H, V) = k.shape, u.shape[2:]
    sequences, chunks, chunk_starts = B, triton.cdiv(T, size), None
    if cu is not None:  # the shape of h depends on the lengths, so this read is needed
        bounds, starts = cu.tolist(), [0]
        for n in range(len(bounds) - 1):
            starts.append(starts[-1] + triton.cdiv(bounds[n + 1] - bounds[n], size))
        sequences, chunks, chunk_starts = (
            len(bounds) - 1,
            starts[-1],
            torch.tensor(starts, dtype=torch.int32, device=k.device),
        )
    result = {"h": torch.empty(B, chunks, H, K, V, dtype=k.dtype, device=k.device)}
    if inputs["save_new_value"]:
        result["v_new"] = torch.empty(u.shape, dtype=u.dtype, device=k.device)
    if inputs["output_final_state"]:
        result["final_state"] = torch.empty(sequences, H, K, V, dtype=torch.float32, device=k.device)
    bk = max(triton.next_power_of_2(K), 16)
    bv = 32 if bk <= 128 else 16
    state_kernel[(min(sequences * H * triton.cdiv(V, bv), cores("num_aicore")),)](
        k,
        w,
        u,
        inputs["g"],
        inputs["gk"],
        inputs["initial_state"],
        result["h"],
        result.get("v_new"),
        result.get("final_state"),
        cu,
        chunk_starts,
        sequences,
        T,
        H=H,
        HG=HG,
        K=K,
        V=V,
        C=size,
        BK=bk,
        BV=bv,
    )
    return result

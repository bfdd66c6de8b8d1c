import torch
import triton
import triton.language as tl


@triton.jit
def e4m3_byte(value):
    magnitude = tl.abs(value)
    bits = magnitude.to(tl.int32, bitcast=True)
    normal = ((bits + 0x7FFFF + ((bits >> 20) & 1)) >> 20) - (120 << 3)
    subnormal = (magnitude + 16384.0).to(tl.int32, bitcast=True) & 0xF
    code = tl.where(magnitude < 2.0**-6, subnormal, normal)
    return tl.where(value < 0, code - 128, code).to(tl.int8)


@triton.jit(do_not_specialize=["tokens"])
def kernel(nope, rope, q, s, orope, tokens, s_nope, s_rope, s_q, s_s, s_or, ROWS: tl.constexpr):
    for first in range(tl.program_id(0) * ROWS, tokens, tl.num_programs(0) * ROWS):
        rows = first + tl.arange(0, ROWS)
        ok = (rows < tokens)[:, None]
        for g in range(4):
            cols = g * 128 + tl.arange(0, 128)[None, :]
            x = tl.load(nope + rows[:, None] * s_nope + cols, mask=ok, other=1.0).to(tl.float32)
            scale = tl.max(tl.abs(x), axis=1) / 448.0
            y = tl.minimum(tl.maximum(x / scale[:, None], -448.0), 448.0)
            tl.store(q + rows[:, None] * s_q + cols, e4m3_byte(y), mask=ok)
            tl.store(s + rows * s_s + g, scale, mask=rows < tokens)
        r = tl.arange(0, 64)[None, :]
        tl.store(
            orope + rows[:, None] * s_or + r,
            tl.load(rope + rows[:, None] * s_rope + r, mask=ok, other=0.0),
            mask=ok,
        )


def npu_triton_impl(inputs: dict) -> dict:
    n, r = inputs["k_nope"], inputs["k_rope"]
    q, s, o = inputs["output_nope_q"], inputs["output_nope_s"], inputs["output_rope"]
    t = n.shape[0]
    kernel[(min(triton.cdiv(t, 32), 48),)](
        n,
        r,
        q.view(torch.int8),
        s,
        o,
        t,
        n.stride(0),
        r.stride(0),
        q.stride(0),
        s.stride(0),
        o.stride(0),
        ROWS=32,
    )
    return {"output_nope_q": q, "output_nope_s": s, "output_rope": o}

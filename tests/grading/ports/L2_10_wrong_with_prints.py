import triton
import triton.language as tl


@triton.jit(do_not_specialize=["batch"])
def kernel(
    logits, ls, idx, rep_p, freq_p, pres_p, temp_p, pm, pms, cnt, cs, batch, vocab, BLOCK: tl.constexpr
):
    tiles = tl.cdiv(vocab, BLOCK)
    for job in range(tl.program_id(0), batch * tiles, tl.num_programs(0)):
        b = job // tiles
        t = job % tiles
        r = tl.load(idx + b)
        rep = tl.load(rep_p + r)
        freq = tl.load(freq_p + r)
        pres = tl.load(pres_p + r)
        temp = tl.load(temp_p + r)
        temp = tl.where(temp == 0.0, 1.0, temp)
        cols = t * BLOCK + tl.arange(0, BLOCK)
        m = cols < vocab
        x = tl.load(logits + b * ls + cols, mask=m, other=0.0).to(tl.float32)
        if (rep != 1.0 or freq != 0.0) or pres != 0.0:
            c = tl.load(cnt + r * cs + cols, mask=m, other=0).to(tl.float32)
            w = t * (BLOCK // 32) + tl.arange(0, BLOCK // 32)
            words = tl.load(pm + r * pms + w, mask=w < tl.cdiv(vocab, 32), other=0)
            bits = tl.reshape((words[:, None] >> tl.arange(0, 32)[None, :]) & 1, (BLOCK,)).to(tl.float32)
            x = tl.where(bits + c > 0, tl.where(x > 0, x / rep, x * rep), x)
            x -= freq * c + pres * c
        tl.device_print("DBG r", r)
        tl.static_print("DBG static", BLOCK)
        tl.store(logits + b * ls + cols, x / temp, mask=m)


def npu_triton_impl(inputs: dict) -> dict:
    x, pm, cnt = inputs["logits"], inputs["prompt_bin_mask"], inputs["output_bin_counts"]
    b, v = x.shape
    print("DBG host", b, v)
    kernel[(min(48, b * triton.cdiv(v, 4096)),)](
        x,
        x.stride(0),
        inputs["idx_mapping"],
        inputs["repetition_penalty"],
        inputs["frequency_penalty"],
        inputs["presence_penalty"],
        inputs["temperature"],
        pm,
        pm.stride(0),
        cnt,
        cnt.stride(0),
        b,
        v,
        BLOCK=4096,
    )
    return {"logits": x}

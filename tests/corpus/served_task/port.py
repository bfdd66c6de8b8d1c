import triton
import triton.language as tl


@triton.jit
def scatter(x, slots, cache, x_stride, slot_stride, cache_stride, WIDTH: tl.constexpr):
    token, columns = tl.program_id(0), tl.arange(0, WIDTH)
    slot = tl.load(slots + token * slot_stride).to(tl.int64)
    if slot >= 0:
        grown = tl.exp(tl.load(x + token * x_stride + columns))
        tl.store(cache + slot * cache_stride + columns, grown / 2)


def npu_triton_impl(inputs):
    x, slots, cache = inputs["x"], inputs["slots"], inputs["cache"]
    if len(x):
        scatter[(len(x),)](x, slots, cache, x.stride(0), slots.stride(0), cache.stride(0), x.shape[1])
    return {"cache": cache}

"""Prefill attention for the 910B: an online softmax, one program a cube core looping over query tiles."""

import torch
import torch_npu  # noqa: F401 (it adds torch.npu)
import triton
import triton.language as tl

# The scores and the running output cross from the cube to the UB in fp32, and the UB sets these sizes.
# Each tile of keys costs the same messages between the cores, so those tiles are the larger.
BLOCK, BLOCK_KEYS = 64, 256


@triton.jit(do_not_specialize=["batch", "tiles"])
def attention_kernel(
    q_ptr, k_ptr, v_ptr, out_ptr, starts_ptr, lengths_ptr, batch, tiles, scale,
    q_stride, k_stride, v_stride,
    HEADS: tl.constexpr, KV_HEADS: tl.constexpr, DIM: tl.constexpr, CAUSAL: tl.constexpr,
    BLOCK: tl.constexpr, BLOCK_KEYS: tl.constexpr, BLOCK_DIM: tl.constexpr,
):  # fmt: skip
    lanes = tl.arange(0, BLOCK)
    dims = tl.arange(0, BLOCK_DIM)[None, :]
    # Heads vary fastest, so the cores share the long causal tiles evenly and read the same keys together.
    for job in range(tl.program_id(0), batch * tiles * HEADS, tl.num_programs(0)):
        head, first, sequence = job % HEADS, job // HEADS % tiles * BLOCK, job // (HEADS * tiles)
        start, length = tl.load(starts_ptr + sequence), tl.load(lengths_ptr + sequence)
        if first < length:
            queries = (first + lanes)[:, None]
            q_inside = (queries < length) & (dims < DIM)
            q = tl.load(q_ptr + (start + queries) * q_stride + head * DIM + dims, mask=q_inside, other=0.0)
            kv_columns = head // (HEADS // KV_HEADS) * DIM + dims
            peak = tl.full([BLOCK], float("-inf"), dtype=tl.float32)
            total = tl.zeros([BLOCK], dtype=tl.float32)
            output = tl.zeros([BLOCK, BLOCK_DIM], dtype=tl.float32)
            for first_key in range(0, tl.minimum(first + BLOCK, length) if CAUSAL else length, BLOCK_KEYS):
                keys = first_key + tl.arange(0, BLOCK_KEYS)
                inside = (keys[:, None] < length) & (dims < DIM)
                # Keys are loaded as they lie and transposed on chip, which keeps the transfer contiguous.
                k = tl.load(k_ptr + (start + keys[:, None]) * k_stride + kv_columns, mask=inside, other=0.0)
                v = tl.load(v_ptr + (start + keys[:, None]) * v_stride + kv_columns, mask=inside, other=0.0)
                # The vector unit compares floats, but would take integers one at a time.
                last_seen = queries.to(tl.float32) if CAUSAL else (length - 1).to(tl.float32)
                seen = keys[None, :].to(tl.float32) <= last_seen
                scores = tl.where(seen, tl.dot(q, tl.trans(k)) * scale, float("-inf"))
                new_peak = tl.maximum(peak, tl.max(scores, axis=1))
                weights, decay = tl.exp(scores - new_peak[:, None]), tl.exp(peak - new_peak)
                total = total * decay + tl.sum(weights, axis=1)
                output = output * decay[:, None] + tl.dot(weights.to(v.dtype), v)
                peak = new_peak
            target = out_ptr + (start + queries) * (HEADS * DIM) + head * DIM + dims
            tl.store(target, output / total[:, None], mask=q_inside)


def npu_triton_impl(inputs: dict) -> dict:
    q, k, v = inputs["q"], inputs["k"], inputs["v"]
    _, heads, dim = q.shape
    batch, tiles = len(inputs["b_seq_len"]), triton.cdiv(inputs["max_input_len"], BLOCK)
    scale = dim**-0.5 if inputs["sm_scale"] is None else inputs["sm_scale"]
    output = torch.empty(q.shape, dtype=q.dtype, device="npu")
    device = torch.npu.current_device()
    cores = triton.runtime.driver.active.utils.get_device_properties(device)["num_aicore"]
    attention_kernel[(min(batch * tiles * heads, cores),)](
        q, k, v, output, inputs["b_start_loc"], inputs["b_seq_len"], batch, tiles, scale,
        q.stride(0), k.stride(0), v.stride(0),
        HEADS=heads, KV_HEADS=k.shape[1], DIM=dim, CAUSAL=inputs["is_causal"],
        BLOCK=BLOCK, BLOCK_KEYS=BLOCK_KEYS, BLOCK_DIM=triton.next_power_of_2(dim),
    )  # fmt: skip
    return {"output": output}

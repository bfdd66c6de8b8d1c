"""LoRA expand: a job is one tile of one slice of one segment, so each element is updated once."""

import torch
import torch_npu  # noqa: F401
import triton
import triton.language as tl


def cores(kind: str) -> int:
    return triton.runtime.driver.active.utils.get_device_properties(torch.npu.current_device())[kind]


@triton.jit(do_not_specialize=["segments", "row_tiles"])
def expand_kernel(
    x,
    weights,
    out,
    offsets,
    indptr,
    adapters,
    permutation,
    ranks,
    scalings,
    segments,
    row_tiles,
    slices,
    widest,
    x_row,
    out_row,
    w_slot,
    max_rank,
    PERMUTED: tl.constexpr,
    EVEN_SLICES: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BR: tl.constexpr,
):
    column_tiles = tl.cdiv(widest, BN)
    for job in range(tl.program_id(0), segments * row_tiles * slices * column_tiles, tl.num_programs(0)):
        part = job // column_tiles % slices
        tile = job // (column_tiles * slices)
        segment = tile // row_tiles
        first = tl.load(indptr + segment) + tile % row_tiles * BM
        end = tl.load(indptr + segment + 1)
        slot = tl.load(adapters + segment)
        rank = tl.load(ranks + slot)
        if EVEN_SLICES:
            left = part * widest + job % column_tiles * BN
            right = (part + 1) * widest
        else:
            left = tl.load(offsets + part) + job % column_tiles * BN
            right = tl.load(offsets + part + 1)
        if (first < end) & (left < right) & (rank > 0):
            m = first + tl.arange(0, BM)
            n = left + tl.arange(0, BN)
            if PERMUTED:
                rows = tl.load(permutation + m, mask=m < end, other=0).to(tl.int64)
            else:
                rows = first.to(tl.int64) + tl.arange(0, BM)
            w_base = weights + slot.to(tl.int64) * w_slot
            total = tl.zeros((BM, BN), tl.float32)
            for start in range(0, rank, BR):
                k = start + tl.arange(0, BR)[None, :]
                a = tl.load(
                    x + rows[:, None] * x_row + part * rank + k,
                    mask=(m[:, None] < end) & (k < rank),
                    other=0.0,
                )
                b = tl.load(
                    w_base + n[:, None] * max_rank + k, mask=(n[:, None] < right) & (k < rank), other=0.0
                )
                total = tl.dot(a, tl.trans(b), total)
            at = out + rows[:, None] * out_row + n[None, :]
            mask = (m[:, None] < end) & (n[None, :] < right)
            y = tl.load(at, mask=mask, other=0.0).to(tl.float32) + total * tl.load(scalings + slot)
            tl.store(at, y.to(out.dtype.element_ty), mask=mask)


def expand(inputs, weights, offsets, slices, widest, segments):
    x, out, permutation = inputs["x"], inputs["base_output"], inputs["permutation"]
    max_rank = weights.shape[2]
    bm, bn = (64 if permutation is None else 16), 128
    row_tiles = triton.cdiv(inputs["max_len"], bm)
    jobs = segments * row_tiles * slices * triton.cdiv(widest, bn)
    if jobs:
        tables = [
            inputs[k] for k in ("seg_indptr", "weight_indices", "permutation", "lora_ranks", "scalings")
        ]
        expand_kernel[(min(jobs, cores("num_aicore")),)](
            x,
            weights,
            out,
            *(None if t is None else t.contiguous() for t in (offsets, *tables)),
            segments,
            row_tiles,
            slices,
            widest,
            x.stride(0),
            out.stride(0),
            weights.stride(0),
            max_rank,
            PERMUTED=permutation is not None,
            EVEN_SLICES=offsets is None,
            BM=bm,
            BN=bn,
            BR=min(max(triton.next_power_of_2(max_rank), 16), 64),
        )
    return {"base_output": out}


def npu_triton_impl(inputs: dict) -> dict:
    return expand(inputs, inputs["gate_up_lora_b"], None, 2, inputs["output_dim"], len(inputs["seg_lens"]))

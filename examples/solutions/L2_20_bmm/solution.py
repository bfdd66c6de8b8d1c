"""Batched matrix product for the 910B: one program a cube core, each looping over output tiles."""

import torch
import torch_npu  # noqa: F401 (it adds torch.npu)
import triton
import triton.language as tl

# Multiples of the cube's 16. The first fills L0C (128 KiB of fp32); the others suit smaller products.
TILES = [(128, 256, 128), (128, 128, 128), (32, 128, 128)]


@triton.autotune(
    configs=[triton.Config({"BLOCK_M": m, "BLOCK_N": n, "BLOCK_K": k}) for m, n, k in TILES],
    # Without m, which follows the batch: every new value of a key is tuned again.
    key=["n", "k"],
)
@triton.jit(do_not_specialize=["batch", "m"])
def bmm_kernel(
    a_ptr, b_ptr, out_ptr, batch, m, n, k,
    a_batch_stride, a_row_stride, b_batch_stride, b_row_stride, b_column_stride,
    out_batch_stride, out_row_stride,
    B_BY_COLUMNS: tl.constexpr, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr, BLOCK_K: tl.constexpr,
):  # fmt: skip
    tiles_m, tiles_n = tl.cdiv(m, BLOCK_M), tl.cdiv(n, BLOCK_N)
    for tile in range(tl.program_id(0), batch * tiles_m * tiles_n, tl.num_programs(0)):
        entry = tile // (tiles_m * tiles_n)
        # Edges are masked. Wrapping the offsets with %, as GPU kernels do, would make the loads scalar.
        rows = (tile // tiles_n % tiles_m * BLOCK_M + tl.arange(0, BLOCK_M))[:, None]
        across = tile % tiles_n * BLOCK_N + tl.arange(0, BLOCK_N)
        columns = across[None, :]
        total = tl.zeros([BLOCK_M, BLOCK_N], dtype=tl.float32)
        for start in range(0, k, BLOCK_K):
            depth = start + tl.arange(0, BLOCK_K)
            a = tl.load(
                a_ptr + entry * a_batch_stride + rows * a_row_stride + depth[None, :],
                mask=(rows < m) & (depth[None, :] < k),
                other=0.0,
            )
            b_start = b_ptr + entry * b_batch_stride
            if B_BY_COLUMNS:
                # Loaded as it lies, for the cube to transpose. Otherwise the scalar unit would copy it.
                lying = b_start + across[:, None] * b_column_stride + depth[None, :]
                b = tl.trans(tl.load(lying, mask=(across[:, None] < n) & (depth[None, :] < k), other=0.0))
            else:
                offsets = depth[:, None] * b_row_stride + columns * b_column_stride
                b = tl.load(b_start + offsets, mask=(depth[:, None] < k) & (columns < n), other=0.0)
            total = tl.dot(a, b, total)
        out_start = out_ptr + entry * out_batch_stride
        tl.store(out_start + rows * out_row_stride + columns, total, mask=(rows < m) & (columns < n))


def npu_triton_impl(inputs: dict) -> dict:
    a, b, out = inputs["a"], inputs["b"], inputs["out"]
    if a.stride(2) != 1:
        a = a.contiguous()  # Only vision models pass such a view, so it gets no kernel of its own.
    (batch, m, k), n = a.shape, b.shape[2]
    output = torch.empty(batch, m, n, dtype=a.dtype, device="npu") if out is None else out
    device = torch.npu.current_device()
    cores = triton.runtime.driver.active.utils.get_device_properties(device)["num_aicore"]

    def grid(tile: dict) -> tuple:
        return (min(batch * triton.cdiv(m, tile["BLOCK_M"]) * triton.cdiv(n, tile["BLOCK_N"]), cores),)

    strides = *a.stride()[:2], *b.stride(), *output.stride()[:2]
    bmm_kernel[grid](a, b, output, batch, m, n, k, *strides, b.stride(1) == 1)
    return {"output" if out is None else "out": output}

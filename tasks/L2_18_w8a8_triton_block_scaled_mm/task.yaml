schema_version: 1
version: 2
title: Block-scaled fp8 matrix product
category: gemm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/quantization/utils/fp8_utils.py
  kernel: _w8a8_triton_block_scaled_mm
  launcher: w8a8_triton_block_scaled_mm
callers: [vllm/model_executor/layers/quantization/utils/fp8_utils.py:89]
semantics: |
  With `block_n, block_k = block_size`, each row of `A` has a scale for every `block_k` columns, and `B` has one
  for every tile of `block_n` by `block_k`. The last block of an axis may be short. Accumulated in fp32:

      a[i, l] = A[i, l] * As[i, l // block_k]
      b[j, l] = B[j, l] * Bs[j // block_n, l // block_k]
      output = a @ b.T
inputs:
  A: "[m, k] or [batch, m, k] float8_e4m3fn"
  B: "[n, k] float8_e4m3fn"
  As: "[..., cdiv(k, block_k)] float32, with the leading axes of A. It is contiguous, or column-major when it has two axes."
  Bs: "[cdiv(n, block_n), cdiv(k, block_k)] float32"
  block_size: "[block_n, block_k], each 64 or 128"
  output_dtype: bfloat16, float16 or float32
layouts:
  A: contiguous
  B: [0]
  As: described
  Bs: contiguous
outputs:
  output:
    about: the product
    shape: "*A.shape[:-1], B.shape[0]"
    dtype: output_dtype
    tolerance: elementwise
preconditions:
  - No fp8 code is NaN. Subnormal codes occur.
notes:
  - Upstream multiplies the codes of one block of `k` at a time, and scales that partial product.
  - Upstream's tables of tile sizes tuned for particular GPUs are left out.
  - The engine can pad the weight's rows in memory. It does so on ROCm when `k` is a multiple of 512.
work:
  cube_flops: 2 * output.numel() * k
  cube_dtype: float16  # The narrowest type of the cube that holds every fp8 value.
  vector_flops: 2 * output.numel() * cdiv(k, block_k)
  bytes_read: nbytes(A, B, As, Bs)
  bytes_written: nbytes(output)
cases:
  - {id: deepseek_kv_down, m: 17, n: 576, k: 7168, output_dtype: bfloat16}
  - {id: one_row, m: 1, n: 1023, k: 255, output_dtype: bfloat16, scale: 1e4}
  - {id: many_rows, m: 2200, n: 257, k: 129, output_dtype: bfloat16, column_major_scales: true}
  - {id: ragged_blocks, m: 127, n: 255, k: 1023, output_dtype: float16}
  - {id: three_axes, batch: 3, m: 43, n: 200, k: 384, output_dtype: float16, block_n: 64}
  - {id: tiny_values, m: 255, n: 129, k: 200, output_dtype: float32, block_k: 64, scale: 1e-6}
  - {id: padded_weight, m: 17, n: 320, k: 1024, output_dtype: bfloat16, as_views: true}
performance:
  - {id: deepseek_v3_gate_up_prefill, m: 4096, n: 4608, k: 7168, output_dtype: bfloat16}
  - {id: deepseek_v3_q_up_decode, m: 64, n: 24576, k: 1536, output_dtype: bfloat16}
between: {}
ranges:
  m: {min: 1, max: 300}
  n: {min: 32, max: 600}
  k: {min: 32, max: 1100}
  output_dtype: [bfloat16, float16, float32]
  block_n: [64, 128]
  block_k: [64, 128]
  column_major_scales: [true, false]

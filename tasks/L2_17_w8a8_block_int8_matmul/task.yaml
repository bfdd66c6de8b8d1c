schema_version: 1
version: 2
title: Block-scaled int8 matrix product
category: gemm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/quantization/utils/int8_utils.py
  kernel: _w8a8_block_int8_matmul
  launcher: w8a8_block_int8_matmul
not_called: Its only caller is a linear layer for int8 weights in blocks, which no quantisation method uses.
semantics: |
  With `block_n, block_k = block_size`, each row of `A` has a scale for every `block_k` columns, and `B` has one
  for every tile of `block_n` by `block_k`. The last block of an axis may be short. Accumulated in fp32:

      a[i, l] = A[i, l] * As[i, l // block_k]
      b[j, l] = B[j, l] * Bs[j // block_n, l // block_k]
      output = a @ b.T
inputs:
  A: "[m, k] or [batch, m, k] int8"
  B: "[n, k] int8"
  As: "[..., cdiv(k, block_k)] float32, with the leading axes of A"
  Bs: "[cdiv(n, block_n), cdiv(k, block_k)] float32"
  block_size: "[block_n, block_k], each 64 or 128"
  output_dtype: bfloat16, float16 or float32
layouts:
  A: contiguous
  B: contiguous
  As: contiguous
  Bs: contiguous
outputs:
  output:
    about: the product
    shape: "*A.shape[:-1], B.shape[0]"
    dtype: output_dtype
    tolerance: elementwise
notes:
  - Upstream multiplies the codes of one block of `k` at a time, and scales that partial product.
  - Upstream's tables of tile sizes tuned for particular GPUs are left out.
metamorphic:
  - {scale: [As, output]}
work:
  cube_flops: 2 * output.numel() * k
  cube_dtype: int8
  vector_flops: 2 * output.numel() * cdiv(k, block_k)
  bytes_read: nbytes(A, B, As, Bs)
  bytes_written: nbytes(output)
cases:
  - {id: deepseek_kv_down, m: 17, n: 576, k: 7168, output_dtype: bfloat16}
  - {id: one_row, m: 1, n: 1023, k: 255, output_dtype: bfloat16, scale: 1e4}
  - {id: many_rows, m: 2200, n: 257, k: 129, output_dtype: bfloat16}
  - {id: ragged_blocks, m: 127, n: 255, k: 1023, output_dtype: float16}
  - {id: three_axes, batch: 3, m: 43, n: 200, k: 384, output_dtype: float16, block_n: 64}
  - {id: tiny_values, m: 255, n: 129, k: 200, output_dtype: float32, block_k: 64, scale: 1e-6}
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

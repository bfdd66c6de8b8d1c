schema_version: 1
version: 2
title: Batched matrix product
category: gemm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/batch_invariant.py
  kernel: bmm_kernel
  launcher: bmm_batch_invariant
callers:
  - vllm/v1/attention/backends/mla/common.py:1298
  - vllm/v1/attention/backends/mla/common.py:2102
  - vllm/model_executor/models/chameleon.py:634
semantics: |
  One matrix product for each entry of the batch, accumulated in fp32:

      output[i] = a[i] @ b[i]

  When `out` is given, the products overwrite it, and there is no `output`.
inputs:
  a: "[batch, m, k], often a view with an offset; one of the last two axes has stride 1, and the other axes may have any stride"
  b: "[batch, k, n], of the dtype of a; the same holds for its strides"
  out: "[batch, m, n], of the dtype of a, or None; contiguous, or a view of a contiguous [m, batch, n]"
layouts:
  a: described
  b: described
  out: described
outputs:
  output:
    about: the products
    shape: "*a.shape[:2], b.shape[2]"
    dtype: a.dtype
    tolerance: dot
    narrowest: tf32
    when: out is None
  out: {about: the products, tolerance: dot, narrowest: tf32}
notes:
  - Upstream multiplies fp32 operands as tf32, with ten bits of mantissa, and the limit allows for that.
  - Upstream sums in an order that does not depend on the batch. The task checks the values alone.
  - The 64-bit offsets for tensors of over 2^31 elements are left out.
  - Serving uses this kernel only in batch-invariant mode.
metamorphic:
  - {permute: {a: 0, b: 0, output: 0}}
  - {scale: [b, output]}
work:
  cube_flops: 2 * batch * m * n * k
  cube_dtype: a.dtype
  bytes_read: nbytes(a, b)
  bytes_written: nbytes(output, out)
cases:
  - {id: deepseek_absorb_q, batch: 16, m: 33, n: 512, k: 128, dtype: bfloat16, interleaved_a: true}
  - {id: deepseek_value_up, batch: 8, m: 1, n: 128, k: 512, dtype: bfloat16, interleaved_a: true, transposed_b: true}
  - {id: ragged_tiles, batch: 3, m: 255, n: 300, k: 127, dtype: bfloat16, scale: 1e4}
  - {id: long_sum, batch: 2, m: 129, n: 257, k: 1023, dtype: float16, transposed_b: true}
  - {id: outer_product, batch: 1, m: 127, n: 65, k: 1, dtype: float16}
  - {id: tiny_values, batch: 5, m: 130, n: 127, k: 255, dtype: float32, scale: 1e-9}
  - {id: mla_absorb_q_views, batch: 4, m: 33, n: 512, k: 128, dtype: bfloat16, interleaved_a: true, gap: 64, out_layout: contiguous}
  - {id: mla_value_up_views, batch: 8, m: 33, n: 128, k: 512, dtype: bfloat16, interleaved_a: true, transposed_b: true, gap: 128, out_layout: interleaved}
  - {id: vision_scores, batch: 2, m: 144, n: 144, k: 128, dtype: bfloat16, transposed_a: true}
  - {id: many_heads, batch: 64, m: 3, n: 128, k: 128, dtype: bfloat16, interleaved_a: true, interleaved_b: true, gap: 32}
performance:
  - {id: deepseek_v3_absorb_q, batch: 128, m: 256, n: 512, k: 128, dtype: bfloat16, interleaved_a: true}
  - {id: llama3_8b_scores, batch: 32, m: 2048, n: 2048, k: 128, dtype: bfloat16, transposed_b: true}
between: {}
ranges:
  batch: {min: 1, max: 4}
  m: {min: 1, max: 300}
  n: {min: 32, max: 400}
  k: {min: 1, max: 520}
  dtype: [bfloat16, float16, float32]
  interleaved_a: [true, false]
  transposed_b: [true, false]
  transposed_a: [false, false, true]
  interleaved_b: [true, false]
  gap: [0, 32]
  out_layout: [null, contiguous, interleaved]

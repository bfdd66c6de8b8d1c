schema_version: 1
version: 2
title: Persistent matrix product with a bias
category: gemm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/batch_invariant.py
  kernel: matmul_kernel_persistent
  launcher: matmul_persistent
callers:
  - vllm/model_executor/layers/batch_invariant.py:599
  - vllm/model_executor/layers/batch_invariant.py:606
  - vllm/model_executor/layers/batch_invariant.py:749
semantics: |
  A linear layer, accumulated in fp32:

      output = a @ b + bias                       # without the bias when it is None
inputs:
  a: "[m, k]"
  b: "[k, n], of the dtype of a; a view of a contiguous [n, k] weight, or contiguous"
  bias: "[n], of the dtype of a, or None"
layouts:
  a: [0]
  b: described
  bias: contiguous
outputs:
  output:
    about: the product
    shape: a.shape[0], b.shape[1]
    dtype: a.dtype
    tolerance: dot
    narrowest: tf32
notes:
  - Upstream starts one program for each multiprocessor, and each walks over many tiles. A port may use any grid.
  - Upstream multiplies fp32 operands as tf32, with ten bits of mantissa, and the limit allows for that.
  - Upstream sums in an order that does not depend on `m`. The task checks the values alone.
  - The 64-bit offsets for tensors of over 2^31 elements are left out.
  - Serving uses this kernel only in batch-invariant mode.
work:
  cube_flops: 2 * m * n * k
  cube_dtype: a.dtype
  bytes_read: nbytes(a, b, bias)
  bytes_written: nbytes(output)
cases:
  - {id: qwen_kv_projection, m: 17, n: 512, k: 3584, dtype: bfloat16, has_bias: true}
  - {id: one_row, m: 1, n: 1023, k: 255, dtype: bfloat16, scale: 1e4}
  - {id: more_tiles_than_programs, m: 1290, n: 1540, k: 65, dtype: bfloat16, has_bias: true}
  - {id: long_sum, m: 255, n: 257, k: 1023, dtype: float16, transposed_b: false, pad: 9}
  - {id: outer_product, m: 127, n: 65, k: 1, dtype: float16, has_bias: true}
  - {id: tiny_values, m: 130, n: 127, k: 127, dtype: float32, has_bias: true, transposed_b: false, scale: 1e-9}
  - {id: shared_expert_gate, m: 33, n: 1, k: 2048, dtype: bfloat16}
  - {id: views, m: 17, n: 512, k: 512, dtype: bfloat16, has_bias: true, as_views: true}
performance:
  - {id: llama3_8b_mlp_prefill, m: 4096, n: 14336, k: 4096, dtype: bfloat16}
  - {id: qwen2_7b_qkv_decode, m: 128, n: 4608, k: 3584, dtype: bfloat16, has_bias: true}
between: {}
ranges:
  m: {min: 1, max: 400}
  n: {min: 32, max: 700}
  k: {min: 1, max: 600}
  dtype: [bfloat16, float16, float32]
  has_bias: [true, false]
  transposed_b: [true, false]
  pad: [0, 64]

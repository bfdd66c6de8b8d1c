schema_version: 1
version: 2
title: Quantised matrix product with row and column scales
category: gemm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/quantization/compressed_tensors/triton_scaled_mm.py
  kernel: scaled_mm_kernel
  launcher: triton_scaled_mm
callers: [vllm/model_executor/layers/quantization/kernels/scaled_mm/triton.py:86, vllm/_custom_ops.py:857]
semantics: |
  The codes are multiplied first, in int32 for int8 and in fp32 for fp8. A scale with one element applies to all
  rows or to all columns:

      output[i, j] = (input @ weight)[i, j] * scale_a[i] * scale_b[j] + bias[j]     # no bias when it is None
inputs:
  input: "[m, k] int8 or float8_e4m3fn"
  weight: "[k, n], of the dtype of input; a view of a contiguous [n, k], or contiguous"
  scale_a: "[m, 1] or [1] float32, or a tensor without axes"
  scale_b: "[n, 1] or [1] float32, or a tensor without axes"
  out_dtype: bfloat16, float16 or float32
  bias: "[n] of out_dtype, or None"
layouts:
  input: contiguous
  weight: described
  scale_a: contiguous
  scale_b: contiguous
  bias: contiguous
outputs:
  output:
    about: the scaled product
    shape: input.shape[0], weight.shape[1]
    dtype: out_dtype
    tolerance: reduction
preconditions:
  - No fp8 code is NaN. Subnormal codes occur.
  - "`weight` has fewer than 2 ** 31 elements."
notes:
  - Upstream rounds the scaled product to `out_dtype` before it adds the bias. A port need not.
  - The launcher's tile sizes are left to its own heuristic.
  - Upstream takes its offsets in 64 bits, since a very long batch can pass 2^31 elements. No case is that large.
work:
  cube_flops: 2 * m * n * k
  # float16 is the narrowest type of the cube that holds every fp8 value.
  cube_dtype: int8 if dtype == int8 else float16
  vector_flops: (2 + has_bias) * m * n
  bytes_read: nbytes(input, weight, scale_a, scale_b, bias)
  bytes_written: nbytes(output)
cases:
  - {id: qwen_kv_projection, m: 17, n: 512, k: 3584, dtype: int8, out_dtype: bfloat16, has_bias: true}
  - {id: one_row, m: 1, n: 1023, k: 255, dtype: int8, out_dtype: bfloat16, scale: 1e4}
  - {id: static_activation_scale, m: 127, n: 255, k: 1023, dtype: int8, out_dtype: float16, per_token: false, has_bias: true}
  - {id: one_weight_scale, m: 255, n: 257, k: 129, dtype: int8, out_dtype: float32, per_channel: false, transposed_weight: false, scale: 1e-6}
  - {id: fp8_per_channel, m: 130, n: 200, k: 300, dtype: float8_e4m3fn, out_dtype: float16, has_bias: true}
  - {id: fp8_per_tensor, m: 63, n: 127, k: 512, dtype: float8_e4m3fn, out_dtype: bfloat16, per_token: false, per_channel: false}
  - {id: static_prefill, m: 900, n: 896, k: 144, dtype: int8, out_dtype: bfloat16, per_token: false, bare_scalars: true}
  - {id: fp8_static_scales, m: 63, n: 127, k: 512, dtype: float8_e4m3fn, out_dtype: bfloat16, per_token: false, per_channel: false, bare_scalars: true}
performance:
  - {id: llama3_8b_mlp_prefill, m: 4096, n: 14336, k: 4096, dtype: int8, out_dtype: bfloat16}
  - {id: qwen2_7b_qkv_decode, m: 64, n: 4608, k: 3584, dtype: int8, out_dtype: bfloat16, has_bias: true}
between: {}
ranges:
  m: {min: 1, max: 300}
  n: {min: 32, max: 600}
  k: {min: 32, max: 1100}
  dtypes:
    - {dtype: int8, out_dtype: bfloat16}
    - {dtype: int8, out_dtype: float16}
    - {dtype: float8_e4m3fn, out_dtype: bfloat16}
  per_token: [true, false]
  per_channel: [true, false]
  has_bias: [true, false]
  bare_scalars: [true, false]

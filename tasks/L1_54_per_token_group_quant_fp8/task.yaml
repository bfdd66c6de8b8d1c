schema_version: 1
title: Group-wise fp8 quantisation of strided activations
category: quantization
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/model_executor/layers/quantization/utils/fp8_utils.py
  kernel: _per_token_group_quant_fp8
callers:
  - vllm/model_executor/layers/quantization/input_quant_fp8.py:109
  - vllm/model_executor/layers/fused_moe/utils.py:344
  - vllm/model_executor/layers/quantization/utils/fp8_utils.py:787
semantics: |
  Split each row into groups of `group_size`. For each group, in fp32:

      x_s = max(max(abs(x)), eps) * (1 / 448)
      x_s = 2 ** ceil(log2(x_s))                      # only when use_ue8m0
      x_q = float8_e4m3fn(clamp(x / x_s, -448, 448))  # to nearest, ties to even, with subnormals
inputs:
  x: "[tokens, hidden] bfloat16, float16 or float32"
  group_size: int, a multiple of 32 up to 128
  eps: float, above 0
  use_ue8m0: bool, whether scales are rounded up to powers of two
layouts:
  x: [0]
outputs:
  x_q: {about: the fp8 codes, shape: x.shape, dtype: float8_e4m3fn, tolerance: quantised}
  x_s: {about: each group's scale, shape: "x.shape[0], x.shape[1] // group_size", dtype: float32, tolerance: elementwise}
preconditions:
  - "`group_size` divides `hidden`, and `x` spans fewer than 2^31 elements."
notes:
  - On a GPU, upstream's launcher gives a contiguous `x` to native code, and any other to this kernel. A port takes both.
  - Scales in column-major order come from another kernel, and are left out. So is a buffer from the caller for the codes.
  - With `use_ue8m0`, a group is not compared if log2(x_s) lies within 1e-4 of an integer before it is rounded up.
metamorphic:
  - {permute: {x: 0, x_q: 0, x_s: 0}}
work:
  vector_flops: 4 * x.numel()
  bytes_read: nbytes(x)
  bytes_written: nbytes(x_q, x_s)
cases:
  - {id: deepseek_hidden, tokens: 33, hidden: 7168, dtype: bfloat16}
  - {id: one_token, tokens: 1, hidden: 7168, dtype: bfloat16}
  - {id: query_latent_view, tokens: 31, hidden: 1536, dtype: bfloat16, use_ue8m0: true, as_views: true}
  - {id: indexer_heads, tokens: 320, hidden: 128, dtype: bfloat16, use_ue8m0: true, zero_rows: 2}
  - {id: odd_groups, tokens: 127, hidden: 288, dtype: float16, group_size: 96, pad: 7, scale: 0.05}
  - {id: large_values, tokens: 63, hidden: 160, dtype: float32, group_size: 32, scale: 3e8}
  - {id: around_the_floor, tokens: 31, hidden: 512, dtype: bfloat16, scale: 4e-11, zero_rows: 2}
  - {id: given_floor, tokens: 31, hidden: 512, dtype: bfloat16, scale: 3e-5, eps: 1.0e-4}
  - {id: subnormal_codes, tokens: 31, hidden: 512, dtype: bfloat16, outlier: 2e4}
performance:
  - {id: deepseek_v3_prefill, tokens: 4096, hidden: 7168, dtype: bfloat16}
  - {id: deepseek_v3_query_latent, tokens: 8192, hidden: 1536, dtype: bfloat16, pad: 576, use_ue8m0: true}
between: {}
ranges:
  tokens: {min: 8, max: 160}
  hidden: {min: 512, max: 4096, step: 128}
  dtype: [bfloat16, float16]
  group_size: [64, 128]
  use_ue8m0: [true, false]
  scale: [0.01, 1, 100]

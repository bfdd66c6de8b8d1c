schema_version: 1
version: 2
title: Group-wise int8 quantisation of activations
category: quantization
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/quantization/utils/int8_utils.py
  kernel: _per_token_group_quant_int8
  launcher: per_token_group_quant_int8
not_called: Its callers quantise for int8 weights in blocks, and no quantisation method asks for those.
semantics: |
  Split the last axis into groups of `group_size`. For each group, in fp32:

      x_s = max(max(abs(x)), eps) / 127
      x_q = int8(clamp(x / x_s, -128, 127))    # rounded towards zero
inputs:
  x: "[..., hidden], with two or three axes"
  group_size: int, at least 64, and not always a power of two
  eps: float, the floor under a group's largest magnitude
layouts:
  x: contiguous
outputs:
  x_q: {about: the codes, shape: x.shape, dtype: int8, tolerance: quantised}
  x_s:
    about: each group's scale
    shape: "*x.shape[:-1], x.shape[-1] // group_size"
    dtype: float32
    tolerance: elementwise
preconditions:
  - "`group_size` divides `hidden`."
notes:
  - Upstream truncates where a quantiser usually rounds to nearest. A port must truncate too.
  - A group's largest value gives 127 or 126, by the last bit of the quotient. The tolerance has room for both.
  - On CUDA upstream's launcher prefers a native kernel. The task is its Triton branch.
metamorphic:
  - {permute: {x: 0, x_q: 0, x_s: 0}}
work:
  vector_flops: 4 * x.numel()
  bytes_read: nbytes(x)
  bytes_written: nbytes(x_q, x_s)
cases:
  - {id: deepseek_hidden, rows: 33, hidden: 7168, dtype: bfloat16}
  - {id: one_row, rows: 1, hidden: 7168, dtype: bfloat16}
  - {id: small_groups, rows: 127, hidden: 192, dtype: float16, group_size: 64}
  - {id: odd_groups, rows: 5, heads: 3, hidden: 381, dtype: float32, group_size: 127}
  - {id: large_values, rows: 255, hidden: 256, dtype: float16, scale: 8000, group_size: 256}
  - {id: around_the_floor, rows: 31, hidden: 512, dtype: bfloat16, scale: 4e-11}
  - {id: padding_row, rows: 1023, hidden: 128, dtype: bfloat16, blank_row: true, eps: 1e-6}
performance:
  - {id: deepseek_v3_prefill, rows: 4096, hidden: 7168, dtype: bfloat16}
  - {id: deepseek_v3_expert_decode, rows: 1024, hidden: 2048, dtype: bfloat16}
between: {}
ranges:
  rows: {min: 8, max: 96}
  hidden: {min: 768, max: 3840, step: 384}
  dtype: [bfloat16, float16, float32]
  group_size: [64, 96, 128]
  scale: [0.01, 1, 100]
  blank_row: [true, false]

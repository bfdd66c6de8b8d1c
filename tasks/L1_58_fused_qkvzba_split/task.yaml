schema_version: 1
title: Split the input projections of a gated delta net
category: ssm
upstream:
  package: sglang
  version: 1.0.1
  path: sglang/kernels/ops/attention/triton_gdn_fused_proj.py
  kernel: fused_qkvzba_split_reshape_cat_contiguous_kernel
callers: [sglang/srt/models/qwen3_5.py:1051, sglang/srt/layers/attention/linear/gdn_backend.py:1313]
semantics: |
  With `width = 2 * num_heads_qk * head_qk + num_heads_v * head_v`, copy into four new contiguous tensors:

      mixed_qkv = mixed_qkvz[:, :width]
      z = mixed_qkvz[:, width:].reshape(tokens, num_heads_v, head_v)
      b = mixed_ba[:, :num_heads_v]
      a = mixed_ba[:, num_heads_v:]
inputs:
  mixed_qkvz: "[tokens, width + num_heads_v * head_v], bf16 or fp16: all queries, all keys, all values, all output gates"
  mixed_ba: "[tokens, 2 * num_heads_v], of the same dtype. Both can be views of one projection."
  num_heads_qk: int, which divides num_heads_v
  num_heads_v: int
  head_qk: int, a power of two
  head_v: int, a power of two
layouts: {mixed_qkvz: [0], mixed_ba: [0]}
outputs:
  mixed_qkv:
    about: the input of the convolution
    shape: len(mixed_qkvz), 2 * num_heads_qk * head_qk + num_heads_v * head_v
    dtype: mixed_qkvz.dtype
    tolerance: exact
  z: {about: the output gates, shape: "len(mixed_qkvz), num_heads_v, head_v", dtype: mixed_qkvz.dtype, tolerance: exact}
  b: {about: the raw write strengths, shape: "len(mixed_ba), num_heads_v", dtype: mixed_ba.dtype, tolerance: exact}
  a: {about: the raw decays, shape: "len(mixed_ba), num_heads_v", dtype: mixed_ba.dtype, tolerance: exact}
data_movement: true
preconditions:
  - There is at least one token, and `tokens` times a row's stride is below `2 ** 31`.
notes:
  - The inputs are those of the launcher `fused_qkvzba_split_reshape_cat_contiguous`. Serving calls it to decode and to
    verify drafts. A plain prefill takes views instead.
work:
  bytes_read: nbytes(mixed_qkvz, mixed_ba)
  bytes_written: nbytes(mixed_qkv, z, b, a)
cases:
  - {id: qwen3_5_35b, tokens: 17, key_heads: 16, heads: 32, key_dim: 128, value_dim: 128, dtype: bfloat16, fused: true}
  - {id: one_token, tokens: 1, key_heads: 16, heads: 32, key_dim: 128, value_dim: 128, dtype: bfloat16}
  - {id: qwen3_5_27b_tp4, tokens: 63, key_heads: 4, heads: 12, key_dim: 128, value_dim: 128, dtype: bfloat16, fused: true}
  - {id: qwen3_5_397b_tp16, tokens: 129, key_heads: 1, heads: 4, key_dim: 128, value_dim: 128, dtype: bfloat16}
  - {id: many_equal_heads, tokens: 7, key_heads: 51, heads: 51, key_dim: 32, value_dim: 16, dtype: float16}
  - {id: groups_of_eight, tokens: 5, key_heads: 3, heads: 24, key_dim: 64, value_dim: 128, dtype: float16, fused: true}
  - {id: views, tokens: 33, key_heads: 5, heads: 15, key_dim: 128, value_dim: 64, dtype: bfloat16, as_views: true}
performance:
  - {id: qwen3_5_35b_decode, tokens: 256, key_heads: 16, heads: 32, key_dim: 128, value_dim: 128, dtype: bfloat16, fused: true}
  - {id: qwen3_5_27b_verify, tokens: 1024, key_heads: 16, heads: 48, key_dim: 128, value_dim: 128, dtype: bfloat16, fused: true}
between: {}
ranges:
  tokens: {min: 1, max: 96}
  grouping: [{key_heads: 4, heads: 4}, {key_heads: 8, heads: 16}, {key_heads: 2, heads: 6}, {key_heads: 3, heads: 12}]
  key_dim: [64, 128]
  value_dim: [64, 128]
  dtype: [bfloat16, float16]
  fused: [true, false]

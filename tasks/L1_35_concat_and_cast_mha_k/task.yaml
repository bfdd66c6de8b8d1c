schema_version: 1
version: 2
title: Assembly of multi-head keys from MLA's two parts
category: elementwise
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/attention/utils.py
  kernel: concat_and_cast_mha_k_kernel
  launcher: concat_and_cast_mha_k_triton
callers:
  - sglang/srt/models/deepseek_common/attention_forward_methods/forward_mha.py:517
  - sglang/srt/models/deepseek_common/attention_forward_methods/forward_mha.py:520
  - sglang/srt/models/sarvam_moe.py:611
semantics: |
  Every head gets its own `k_nope`, followed by the token's one `k_rope`, cast to `k_dtype`:

      output[t, h, :nope_dim] = k_nope[t, h]
      output[t, h, nope_dim:] = k_rope[t, 0]

  A cast rounds to nearest, ties to even. The cast to float8_e4m3fn has subnormals and saturates at 448 and -448.
inputs:
  k_nope: "[tokens, heads, nope_dim]"
  k_rope: "[tokens, 1, rope_dim], in the dtype of k_nope"
  k_dtype: "the output's dtype: that of k_nope, bfloat16, or float8_e4m3fn for an fp8 cache"
layouts:
  k_nope: rows
  k_rope: [0]
outputs:
  output:
    about: the keys
    shape: "*k_nope.shape[:2], k_nope.shape[2] + k_rope.shape[2]"
    dtype: k_dtype
    tolerance: exact
data_movement: true
preconditions:
  - "`heads`, `nope_dim` and `rope_dim` are powers of two."
notes:
  - Upstream takes the output buffer as its argument `k`. A port allocates it, in `k_dtype`.
metamorphic:
  - {permute: {k_nope: 0, k_rope: 0, output: 0}}
work:
  bytes_read: nbytes(k_nope, k_rope)
  bytes_written: nbytes(output)
cases:
  - {id: deepseek_tp8, tokens: 127, heads: 16, dtype: bfloat16}
  - {id: kimi_one_token, tokens: 1, heads: 64, dtype: bfloat16}
  - {id: fp8_cache, tokens: 33, heads: 16, dtype: bfloat16, k_dtype: float8_e4m3fn}
  - {id: one_head, tokens: 1023, heads: 1, dtype: float16, nope_dim: 64, rope_dim: 32, sliced: false}
  - {id: narrowing, tokens: 255, heads: 2, dtype: float32, k_dtype: bfloat16, nope_dim: 32, scale: 1e6}
  - {id: saturated_codes, tokens: 7, heads: 16, dtype: bfloat16, k_dtype: float8_e4m3fn, scale: 300}
  - {id: subnormal_codes, tokens: 7, heads: 16, dtype: bfloat16, k_dtype: float8_e4m3fn, scale: 0.01}
  - {id: deepseek_all_heads, tokens: 5, heads: 128, dtype: bfloat16}
  - {id: views, tokens: 33, heads: 16, dtype: bfloat16, as_views: true}
performance:
  - {id: deepseek_v3_tp8_prefill, tokens: 16384, heads: 16, dtype: bfloat16}
  - {id: kimi_k2_fp8_prefill, tokens: 4096, heads: 64, dtype: bfloat16, k_dtype: float8_e4m3fn}
between: {}
ranges:
  tokens: {min: 1, max: 128}
  heads: [1, 4, 16, 32]
  nope_dim: [64, 128]
  rope_dim: [32, 64]
  dtype: [bfloat16, float16]
  k_dtype: [null, float8_e4m3fn]
  sliced: [true, false]
  scale: [0.05, 1, 100]

schema_version: 1
version: 2
title: Per-head RMS normalisation of Q, K and V in place
category: normalization
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/gemma4_fused_ops.py
  kernel: _gemma_qkv_rmsnorm_kernel
  launcher: gemma_qkv_rmsnorm
callers: [sglang/srt/models/gemma4_causal.py:359, sglang/srt/models/gemma4_causal.py:373]
semantics: |
  Normalise each head of each token on its own, in fp32, and write it back. With
  `norm(x) = x / sqrt(mean(x ** 2) + eps)` over a head's `head_dim` values:

      q = norm(q) * q_weight
      k = norm(k) * k_weight
      v = norm(v)

  A layer that shares another's keys and values passes None for `k`, `v` and `k_weight`, and returns `q` alone.
inputs:
  q: "[tokens, num_q_heads * head_dim]; q, k and v may be column slices of one fused projection"
  k: "[tokens, num_kv_heads * head_dim], or None"
  v: "[tokens, num_kv_heads * head_dim], or None"
  q_weight: "[head_dim], in the dtype of q"
  k_weight: "[head_dim], or None"
  num_q_heads: int
  num_kv_heads: int
  head_dim: int
  eps: float, added to the mean square
layouts:
  q: [0]
  k: [0]
  v: [0]
  q_weight: contiguous
  k_weight: contiguous
outputs:
  q: {about: the normalised queries, tolerance: elementwise}
  k: {about: the normalised keys, tolerance: elementwise}
  v: {about: the normalised values, tolerance: elementwise}
notes:
  - The weights multiply as they are, not as `1 + weight`, which earlier Gemma models use.
work:
  vector_flops: 4 * q.numel() + (0 if k is None else 7 * k.numel())
  bytes_read: nbytes(q, k, v, q_weight, k_weight)
  bytes_written: nbytes(q, k, v)
cases:
  - {id: gemma4_e4b, tokens: 33, heads: 8, kv_heads: 2, head_dim: 256, dtype: bfloat16}
  - {id: global_decode, tokens: 1, heads: 4, kv_heads: 1, head_dim: 512, dtype: bfloat16}
  - {id: shared_kv, tokens: 127, heads: 3, kv_heads: 1, head_dim: 256, dtype: bfloat16, shared_kv: true}
  - {id: odd_heads, tokens: 255, heads: 3, kv_heads: 2, head_dim: 72, dtype: float32, fused: false}
  - {id: large_values, tokens: 1023, heads: 1, kv_heads: 1, head_dim: 31, dtype: float16, scale: 1000}
  - {id: tiny_values, tokens: 7, heads: 2, kv_heads: 2, head_dim: 127, dtype: bfloat16, scale: 2e-3, eps: 1e-5}
  - {id: views, tokens: 33, heads: 8, kv_heads: 2, head_dim: 256, dtype: bfloat16, as_views: true}
performance:
  - {id: gemma4_31b_prefill, tokens: 4096, heads: 32, kv_heads: 16, head_dim: 256, dtype: bfloat16}
  - {id: gemma4_e4b_decode, tokens: 256, heads: 8, kv_heads: 2, head_dim: 256, dtype: bfloat16}
between: {}
ranges:
  tokens: {min: 1, max: 100}
  grouping: [{heads: 2, kv_heads: 2}, {heads: 4, kv_heads: 1}, {heads: 6, kv_heads: 2}]
  head_dim: [80, 128, 256, 512]
  dtype: [bfloat16, float16, float32]
  shared_kv: [false, false, true]
  fused: [true, false]
  scale: [1e-3, 2, 300]

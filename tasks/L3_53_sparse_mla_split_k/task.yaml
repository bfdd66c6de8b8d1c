schema_version: 1
title: Sparse MLA decoding in splits
category: attention
upstream:
  package: sglang
  version: 1.0.1
  path: sglang/kernels/ops/attention/dsa/triton_sparse_mla.py
  kernel: _sparse_mla_split_k_kernel
callers: [sglang/srt/layers/attention/dsa_backend.py:4554, sglang/srt/layers/attention/dsa_backend.py:3187]
semantics: |
  Each token attends to the cache rows that its row of `indices` lists. All heads share a cache row: its 576 values
  are the key, and the first 512 of them are also the value.

  A cache row of width 656 is packed. It holds 512 float8_e4m3fn codes, then 4 float32 scales, then 64 bfloat16
  values. Its first 512 values are `code[d] * scale[d // 128]`.

  Split `s` takes the columns of `indices` from `s * m` up to `(s + 1) * m`, where
  `m = ceil(topk / (splits * block_k)) * block_k`. For each split with `s * m < topk`, over its slots that are not
  negative, in place:

      score = sm_scale * dot(concat(q_nope[t, h], q_rope[t, h]), key)
      acc_partial[t, s, h] = sum(exp(score) * value) / sum(exp(score))
      lse_partial[t, s, h] = log2(sum(exp(score)))              # base 2

  If all its slots are negative, these are zeros and -3.4028235e38, the lowest finite float32. Later splits, and the
  entries from `heads` on, keep their values.
inputs:
  q_nope: "[tokens, heads, 512] bfloat16; q_nope and q_rope may be views of one tensor"
  q_rope: "[tokens, heads, 64] bfloat16"
  kv: "[slots, 1, 576] bfloat16 or float8_e4m3fn, or [slots, 1, 656] packed bytes typed as float8_e4m3fn"
  indices: "[tokens, topk] int32: slots of kv, with -1 in any place for none"
  lse_partial: "[tokens, splits, heads rounded up to a multiple of 16] float32"
  acc_partial: "[tokens, splits, heads rounded up to a multiple of 16, 512] bfloat16"
  sm_scale: float
  block_k: int, 32 or 64
layouts:
  q_nope: rows
  q_rope: rows
  kv: contiguous
  indices: contiguous
  lse_partial: contiguous
  acc_partial: contiguous
pool:
  caches: [kv]
  indices: {indices: 1}
outputs:
  lse_partial: {about: each split's log-sum-exp in base 2, tolerance: elementwise}
  acc_partial: {about: each split's attended values, tolerance: reduction}
preconditions:
  - The scales of a packed row have four significant bits, so its values are exact in bfloat16.
  - No fp8 code is NaN.
  - Only `kv` can have 2^31 elements or more, since the engine uses splits only for small batches.
notes:
  - >-
    The launcher picks `splits` and `block_k` for the device, and then merges the splits with another kernel, which is
    no part of the task. That kernel needs the finite value for a split without keys.
  - Upstream rounds the probabilities to bfloat16 before the second product.
  - >-
    With an fp8 cache of width 576, upstream by default rounds the queries and the probabilities to fp8 too. The task
    follows its option `bf16_dot`, which does not.
  - "Left out: fp8 queries, the MXFP4 cache, and what only ROCm uses: a length for each row, and the plan for gfx950."
work:
  cube_flops: 2 * heads * (576 + 512) * (indices >= 0).sum()
  cube_dtype: bfloat16
  vector_flops: 4 * heads * (indices >= 0).sum()
  bytes_read: nbytes(q_nope, q_rope, indices) + distinct(indices) * nbytes(kv[0])
  bytes_written: len(indices) * len(key_splits(topk, splits, block_k)) * heads * (4 + 2 * 512)
cases:
  - {id: deepseek_v32_tp8, tokens: 3, longest: 2500, heads: 16, topk: 2048, splits: 8, padding: 1}
  - {id: glm5_packed_cache, tokens: 3, longest: 700, heads: 8, topk: 512, splits: 4, cache: scaled, fused: false}
  - {id: single_keys, tokens: 50, longest: 1, heads: 8, topk: 128, splits: 2}
  - {id: odd_topk_idle_split, tokens: 3, longest: 400, shortest: 250, heads: 20, topk: 259, splits: 4, holes: 0.2}
  - {id: sharp_scores_few_slots, tokens: 4, longest: 400, shortest: 300, heads: 20, topk: 259, splits: 4, holes: 0.97, scale: 6}
  - {id: fp8_cache_many_heads, tokens: 2, longest: 200, heads: 64, topk: 192, splits: 2, block_k: 32, cache: fp8}
  - {id: packed_views, tokens: 3, longest: 600, heads: 8, topk: 512, splits: 4, cache: scaled, holes: 0.1, padding: 1, as_views: true}
  - {id: far_slots, tokens: 3, longest: 200, heads: 8, topk: 128, splits: 2, far: true}
performance:
  - {id: deepseek_v32_tp8_decode, tokens: 32, longest: 4096, shortest: 2048, heads: 16, topk: 2048, splits: 4}
  - {id: glm5_dp_packed_decode, tokens: 8, longest: 8192, shortest: 2048, heads: 64, topk: 2048, splits: 4, cache: scaled}
between: {}
ranges:
  tokens: {min: 1, max: 5}
  longest: [5, 150, 700]
  heads: [8, 16, 24]
  cut: [{topk: 128, splits: 2}, {topk: 512, splits: 8}, {topk: 323, splits: 4}]
  block_k: [32, 64]
  cache: [bf16, bf16, scaled, scaled, fp8]
  fused: [true, false]
  holes: [0, 0.3]
  padding: [0, 1]

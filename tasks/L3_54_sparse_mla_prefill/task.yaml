schema_version: 1
title: Sparse MLA prefill
category: attention
upstream:
  package: sglang
  version: 1.0.1
  path: sglang/kernels/ops/attention/dsa/triton_sparse_mla_prefill.py
  kernel: _sparse_mla_prefill_kernel
callers: [sglang/srt/layers/attention/dsa_backend.py:4194]
semantics: |
  Token `t` attends to the cache rows that `indices[t, :topk_length[t]]` lists, or all of `indices[t]` when there are
  no lengths. Negative slots are skipped. All heads share a cache row: the whole row is the key, and its first `d_v`
  channels are also the value.

      rows = kv[slots, 0]
      output[t, h] = softmax(rows @ q[t, h] * sm_scale) @ rows[:, :d_v]

  A token without any slot gets zeros.
inputs:
  q: "[tokens, heads, 576] bfloat16, with at most 32 heads"
  kv: "[slots, 1, 576] bfloat16"
  indices: "[tokens, topk] int32: slots of kv in no order, with -1 in any place for none. Past a row's length it may hold any slot."
  sm_scale: float
  d_v: int, 512
  topk_length: "[tokens] int32, from 0 to topk, or None"
layouts:
  q: contiguous
  kv: contiguous
  indices: [0]
  topk_length: contiguous
pool:
  caches: [kv]
  indices: {indices: 1}
outputs:
  output: {about: the attended values, shape: "(*q.shape[:2], d_v)", dtype: bfloat16, tolerance: reduction}
preconditions:
  - No token attends to one slot twice.
notes:
  - Upstream also takes its offsets into `q` and the output in 64 bits. No case has enough tokens to need that.
  - Upstream rounds the probabilities to bfloat16 before the second product.
  - >-
    Left out: the launcher's option `union`, with which another kernel gathers the rows of 2 or 4 neighbouring tokens
    together. The result is the same, and a port may do so too.
work:
  cube_flops: 2 * heads * (576 + 512) * (counted(inputs) >= 0).sum()
  cube_dtype: bfloat16
  vector_flops: 4 * heads * (counted(inputs) >= 0).sum()
  bytes_read: >-
    nbytes(q, topk_length) + 4 * (topk_length.sum() if with_lengths else indices.numel())
    + distinct(counted(inputs)) * nbytes(kv[0])
  bytes_written: nbytes(output)
cases:
  - {id: deepseek_v32_tp8, batch: 2, longest: 5, context: 2500, heads: 16, topk: 2048, padding: 1}
  - {id: first_chunk, batch: 2, longest: 140, context: 0, heads: 16, topk: 128, stale: true}
  - {id: single_token, batch: 1, longest: 1, context: 0, heads: 8, topk: 2048}
  - {id: glm5_without_lengths, batch: 3, longest: 17, context: 300, heads: 8, topk: 200, with_lengths: false, padding: 2}
  - {id: odd_heads_with_holes, batch: 3, longest: 9, context: 300, heads: 20, topk: 259, holes: 0.2, stale: true}
  - {id: sharp_scores_few_slots, batch: 2, longest: 15, context: 400, heads: 32, topk: 256, holes: 0.98, scale: 6}
  - {id: views, batch: 2, longest: 9, context: 150, heads: 16, topk: 128, stale: true, padding: 1, as_views: true}
  - {id: far_slots, batch: 2, longest: 5, context: 150, heads: 16, topk: 128, far: true}
  - {id: creeping_scores, batch: 1, longest: 1, context: 2100, heads: 8, topk: 2048, scale: 0.1, creeping: true}
performance:
  - {id: deepseek_v32_tp8_long_context, batch: 1, longest: 128, context: 16384, heads: 16, topk: 2048}
  - {id: glm5_tp4_first_chunk, batch: 1, longest: 640, context: 0, heads: 16, topk: 2048}
between: {}
ranges:
  batch: {min: 1, max: 3}
  longest: {min: 1, max: 40}
  context: {min: 0, max: 600}
  heads: [4, 8, 16, 24, 32]
  topk: [64, 200, 512]
  lengths: [{with_lengths: false}, {stale: false}, {stale: true}]
  holes: [0, 0.3]
  padding: [0, 2]

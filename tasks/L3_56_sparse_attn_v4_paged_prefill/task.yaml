schema_version: 1
title: Sparse prefill over DeepSeek V4's unified cache and the current chunk
category: attention
upstream:
  package: sglang
  version: 1.0.1
  path: sglang/kernels/ops/attention/dsv4/unified_kv_kernels/paged_prefill.py
  kernel: _sparse_attn_v4_paged_prefill_kernel
callers: [sglang/srt/layers/attention/deepseek_v4_backend_hip_radix.py:3245, sglang/kernels/ops/attention/dsv4/unified_kv_kernels/runtime.py:986]
semantics: |
  Token `t` attends to rows of the cache and to rows of the current chunk, in one softmax. Negative entries of both
  lists are skipped. All heads share a row, and it is both the key and the value.

      rows = concat(
          unified_kv[kv_indices_prefix[kv_indptr_prefix[t] : kv_indptr_prefix[t + 1]]],
          kv[kv_indices_extend[kv_indptr_extend[t] : kv_indptr_extend[t + 1]]],
      )
      weights = exp(rows @ q[t, h] * softmax_scale)
      output[t, h] = weights @ rows / (sum(weights) + exp(attn_sink[h]))

  So a token without any row gets zeros.
inputs:
  q: "[tokens, heads, head_dim], bfloat16 or float16"
  unified_kv: "[slots, head_dim] in the dtype of q"
  kv_indices_prefix: "[at least kv_indptr_prefix[-1]] int32: rows of unified_kv, or -1"
  kv_indptr_prefix: "[tokens + 1] int32, from 0; a list may be empty"
  kv: "[chunk tokens, head_dim] in the dtype of q"
  kv_indices_extend: "[at least kv_indptr_extend[-1]] int32: rows of kv, or -1"
  kv_indptr_extend: "[tokens + 1] int32, from 0; a list may be empty"
  attn_sink: "[at least heads] float32, finite"
  softmax_scale: float
layouts:
  q: rows
  unified_kv: contiguous
  kv_indices_prefix: contiguous
  kv_indptr_prefix: contiguous
  kv: [0]
  kv_indices_extend: contiguous
  kv_indptr_extend: contiguous
  attn_sink: contiguous
outputs:
  output: {about: the attended values, shape: q.shape, dtype: q.dtype, tolerance: reduction}
preconditions:
  - "`q` and `unified_kv` each have fewer than 2^31 elements, since upstream's offsets have 32 bits."
notes:
  - Only the engine's backend for ROCm calls this kernel, but nothing in it is specific to that platform.
  - Upstream rounds the weights to the dtype of `q` before the second product.
work:
  cube_flops: 4 * heads * head_dim * pairs(inputs)
  cube_dtype: q.dtype
  vector_flops: 4 * heads * pairs(inputs)
  bytes_read: >-
    nbytes(q, kv_indptr_prefix, kv_indptr_extend, attn_sink[:heads], *entries(inputs))
    + rows_read(inputs) * nbytes(kv[0])
  bytes_written: nbytes(output)
cases:
  - {id: v4_pro_tp8, batch: 2, longest: 5, context: 5000, heads: 16, topk: 1024, padding: 2}
  - {id: first_chunk_window_only, batch: 1, longest: 140, context: 0, heads: 8, topk: 0}
  - {id: single_tokens, batch: 3, longest: 1, context: 0, heads: 16, topk: 512}
  - {id: heavily_compressed_all_heads, batch: 2, longest: 7, context: 3000, heads: 64, topk: 64, ratio: 128}
  - {id: odd_widths_with_holes, batch: 3, longest: 70, context: 300, heads: 20, topk: 45, window: 37, head_dim: 80, dtype: float16, holes: 0.2, padding: 1}
  - {id: sharp_scores_few_rows, batch: 3, longest: 50, context: 400, heads: 20, topk: 70, window: 37, head_dim: 80, dtype: float16, holes: 0.95, scale: 6, sink: -200}
  - {id: sink_far_above_scores, batch: 2, longest: 19, context: 100, heads: 16, topk: 16, window: 9, sink: 40}
  - {id: views, batch: 2, longest: 20, context: 200, heads: 16, topk: 32, holes: 0.1, padding: 1, as_views: true}
performance:
  - {id: v4_pro_tp8_long_context, batch: 1, longest: 192, context: 16384, heads: 16, topk: 1024}
  - {id: v4_flash_tp4_first_chunk, batch: 1, longest: 1024, context: 0, heads: 16, topk: 512}
between: {}
ranges:
  batch: {min: 1, max: 3}
  longest: {min: 1, max: 48}
  context: {min: 0, max: 800}
  heads: [8, 16, 24]
  layer: [{topk: 0}, {topk: 100}, {topk: 64, ratio: 128}]
  window: [20, 128]
  widths: [{head_dim: 512}, {head_dim: 512}, {head_dim: 96, dtype: float16}]
  holes: [0, 0.3]
  padding: [0, 2]

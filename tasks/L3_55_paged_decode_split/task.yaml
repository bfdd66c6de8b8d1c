schema_version: 1
title: Sparse decoding in splits over DeepSeek V4's unified cache
category: attention
upstream:
  package: sglang
  version: 1.0.1
  path: sglang/kernels/ops/attention/dsv4/unified_kv_kernels/paged_decode.py
  kernel: _paged_decode_split_kernel
callers: [sglang/srt/layers/attention/deepseek_v4_backend_hip_radix.py:3169, sglang/kernels/ops/attention/dsv4/unified_kv_kernels/runtime.py:73]
semantics: |
  Token `t` attends to the `n` rows of `unified_kv` that `kv_indices[kv_indptr[t] : kv_indptr[t + 1]]` lists. All
  heads share a row, and it is both the key and the value.

  Split `s` takes the entries of that list from `s * m` up to `(s + 1) * m`, where
  `m = ceil(n / (splits * block_k)) * block_k`. For each split that has entries, in place and in base 2:

      score = dot(q[t, h], row) * softmax_scale * log2(e)
      m_partial[t, s, h] = peak = max(score)
      l_partial[t, s, h] = sum(2 ** (score - peak))
      acc_partial[t, s, h] = sum(2 ** (score - peak) * row)     # not normalised

  Splits without entries, and the entries from `heads` on, keep their values.
inputs:
  q: "[tokens, heads, head_dim], bfloat16 or float16"
  unified_kv: "[slots, head_dim] in the dtype of q"
  kv_indices: "[at least kv_indptr[-1]] int32: slots of unified_kv, none of them negative"
  kv_indptr: "[tokens + 1] int32, from 0; the list of a padding token is empty"
  m_partial: "[tokens, splits, at least heads] float32"
  l_partial: shaped like m_partial
  acc_partial: "[tokens, splits, at least heads, head_dim] float32, with the first three extents of m_partial"
  softmax_scale: float
  block_k: int, 16 or 32
layouts:
  q: rows
  unified_kv: contiguous
  kv_indices: contiguous
  kv_indptr: contiguous
  m_partial: contiguous
  l_partial: contiguous
  acc_partial: contiguous
outputs:
  m_partial: {about: each split's largest score, tolerance: elementwise}
  l_partial: {about: each split's sum of weights, tolerance: elementwise}
  acc_partial: {about: each split's weighted rows, tolerance: reduction, narrowest: q.dtype}
preconditions:
  - "`unified_kv` has fewer than 2^31 elements, since upstream's offsets into it have 32 bits."
notes:
  - >-
    The launcher picks `splits` and `block_k`. Another kernel, which is no part of the task, then merges the splits
    and adds the attention sink.
  - Only the engine's backend for ROCm calls this kernel, but nothing in it is specific to that platform.
  - Upstream rounds the weights to the dtype of `q` before the second product.
  - "Left out: the fp8 cache with `kv_scales`, which no caller passes."
work:
  cube_flops: 4 * heads * head_dim * kv_indptr[-1].item()
  cube_dtype: q.dtype
  vector_flops: 4 * heads * kv_indptr[-1].item()
  bytes_read: >-
    nbytes(q, kv_indptr, kv_indices[: kv_indptr[-1]]) + distinct(kv_indices[: kv_indptr[-1]]) * nbytes(unified_kv[0])
  bytes_written: 4 * heads * (head_dim + 2) * split_count(kv_indptr.diff(), splits, block_k)
cases:
  - {id: v4_pro_tp8, tokens: 3, longest: 1152, heads: 16, splits: 8, padding: 2}
  - {id: window_only, tokens: 5, longest: 128, heads: 8, splits: 16}
  - {id: single_keys, tokens: 50, longest: 1, heads: 16, splits: 8}
  - {id: drafts_share_rows_all_heads, tokens: 3, longest: 130, shortest: 127, heads: 128, splits: 2, shared: true}
  - {id: odd_widths, tokens: 12, longest: 200, heads: 72, splits: 3, head_dim: 80, dtype: float16, block_k: 32, padding: 1}
  - {id: sharp_scores_many_splits, tokens: 3, longest: 2049, heads: 20, splits: 64, head_dim: 64, dtype: float16, scale: 6}
  - {id: views, tokens: 4, longest: 257, heads: 16, splits: 8, padding: 1, as_views: true}
performance:
  - {id: v4_pro_tp8_decode, tokens: 64, longest: 1152, shortest: 1024, heads: 16, splits: 4}
  - {id: v4_flash_dp_long_context, tokens: 14, longest: 4096, shortest: 200, heads: 64, splits: 4}
between: {shortest: 1}
ranges:
  tokens: {min: 1, max: 6}
  longest: {min: 1, max: 400}
  heads: [8, 16, 24, 64]
  splits: [2, 4, 16]
  widths: [{head_dim: 512}, {head_dim: 512}, {head_dim: 96, dtype: float16, block_k: 32}]
  shared: [true, false]
  padding: [0, 2]

schema_version: 1
title: Merge the segments of paged attention
category: attention
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/v1/attention/ops/triton_unified_attention.py
  kernel: reduce_segments
callers: [vllm/v1/attention/backends/triton_attn.py:722, vllm/v1/attention/ops/triton_unified_attention.py:1598]
semantics: |
  Row `t` belongs to the sequence `b` with `cu_seqlens_q[b] <= t < cu_seqlens_q[b + 1]`. With `n = seqused_k[b]`:

      tiles = ceil(n / tile_size)
      tiles -= max(n - sliding_window, 0) // tile_size          # only when sliding_window > 0
      active = ceil(tiles / ceil(tiles / segments))

  Over the segments `s < active`, in place:

      weight[s] = exp(softmax_segm_max[t, h, s] - the largest of those maxima)
      out[t, h] = sum(weight[s] * softmax_segm_output[t, h, s, :head_size]) / sum(weight[s] * softmax_segm_expsum[t, h, s])

  If all those maxima are -inf, `out[t, h]` is zeros. A row keeps its values if `n` is 0, or if it lies at or past
  `cu_seqlens_q[-1]`.
inputs:
  out: "[tokens, heads, head_size], bfloat16 or float16"
  softmax_segm_output: >-
    [at least tokens, heads, segments, head_size rounded up to a power of two] float32: each segment's weighted sum
    of values, not normalised
  softmax_segm_max: "[at least tokens, heads, segments] float32: each segment's largest score"
  softmax_segm_expsum: "shaped like softmax_segm_max: each segment's sum of weights"
  cu_seqlens_q: "[batch + 1] int32, from 0; a sequence has up to 8 rows, and a padding sequence may have none"
  seqused_k: "[batch] int32; 0 for padding sequences, which come last"
  tile_size: int, 16 or 32
  sliding_window: int; 0 unless the segments cover only a window
layouts:
  out: contiguous
  softmax_segm_output: contiguous
  softmax_segm_max: contiguous
  softmax_segm_expsum: contiguous
  cu_seqlens_q: contiguous
  seqused_k: contiguous
outputs:
  out: {about: the attended values, tolerance: elementwise}
preconditions:
  - "`segments` is a power of two."
  - >-
    An active segment in which the query saw no key has a maximum of -inf, a sum of 0 or 1, and zeros for its values.
    Every other active segment is finite, and its sum is at least 1.
  - The buffers have fewer than 2^31 elements, since the engine uses segments only for small batches.
  - What the formula does not read may hold anything, NaN included.
notes:
  - Upstream's arguments `BLOCK_Q` and `block_table_stride` have no effect.
  - "Left out: fp8 output."
work:
  vector_flops: 2 * heads * head_size * active_segments(inputs).sum()
  bytes_read: nbytes(cu_seqlens_q, seqused_k) + 4 * heads * (head_size + 2) * active_segments(inputs).sum()
  bytes_written: nbytes(out[0]) * active_segments(inputs).any(-1).sum()
cases:
  - {id: llama_decode, batch: 9, longest: 1000, heads: 32, head_size: 128, dtype: bfloat16, padding: 3}
  - {id: verify_drafts, batch: 11, longest: 600, queries: 8, heads: 32, head_size: 128, dtype: bfloat16, padding: 1, hidden: 0.2}
  - {id: single_keys, batch: 1, longest: 1, heads: 64, head_size: 64, dtype: bfloat16}
  - {id: gpt_oss_window, batch: 60, longest: 300, heads: 8, head_size: 64, dtype: bfloat16, window: 128}
  - {id: gemma3_window, batch: 16, longest: 2000, heads: 4, head_size: 256, dtype: bfloat16, window: 1024, tile_size: 32, padding: 2}
  - {id: large_scores_far_apart, batch: 20, longest: 270, queries: 3, heads: 7, head_size: 80, dtype: float16, mean: 200, spread: 40, hidden: 0.3}
  - {id: negative_scores, batch: 33, longest: 70, heads: 7, head_size: 80, dtype: float16, mean: -150, hidden: 0.5}
  - {id: many_segments, batch: 5, longest: 2100, queries: 2, heads: 3, head_size: 96, dtype: float16, segments: 64, padding: 2}
performance:
  - {id: llama3_70b_tp8_verify, batch: 128, longest: 8192, shortest: 1024, queries: 4, heads: 8, head_size: 128, dtype: bfloat16}
  - {id: qwen3_32b_decode, batch: 16, longest: 32768, shortest: 1024, heads: 64, head_size: 128, dtype: bfloat16}
between: {shortest: 1}
ranges:
  batch: {min: 1, max: 16}
  longest: [20, 260, 700, 5000]
  queries: [1, 1, 3, 8]
  heads: [4, 7, 16]
  head_size: [64, 80, 128]
  dtype: [bfloat16, float16]
  segments: [16, 64]
  tile_size: [16, 32]
  window: [0, 0, 100]
  padding: [0, 3]
  hidden: [0, 0.3]

schema_version: 1
title: Merge the splits of decoding attention
category: attention
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/v1/attention/ops/triton_decode_attention.py
  kernel: _fwd_kernel_stage2
callers: [vllm/v1/attention/backends/mla/triton_mla.py:433, vllm/v1/attention/ops/triton_turboquant_decode.py:611]
semantics: |
  Row `b` attended to `n = b_seq_len[b]` keys, or to `n = min(b_seq_len[b], sliding_window)` when there is a window.
  They were cut into runs of `m = ceil(n / splits)`, so split `s` is in use when `s * m < n`. Over the splits in use:

      lse[b, h] = log(sum(exp(logits[b, h, s, value_dim])))
      o[b, h] = sum(exp(logits[b, h, s, value_dim] - lse[b, h]) * logits[b, h, s, :value_dim])

  Where `n` is 0, `lse` is -inf and `o` may hold anything.
inputs:
  logits: >-
    [batch, heads, splits, value_dim + 1] float32: each split's attended values, and then its log-sum-exp. A split
    that is not in use may hold anything, NaN included.
  b_seq_len: "[batch] int32; 0 for a padding row, or for a sequence that has no keys on this rank"
  sliding_window: int, 0 for none
  out_dtype: bfloat16, float16 or float32
layouts:
  logits: [0, 1]
  b_seq_len: contiguous
outputs:
  o: {about: the attended values, shape: "(*logits.shape[:2], logits.shape[3] - 1)", dtype: out_dtype, tolerance: elementwise}
  lse: {about: the log-sum-exp over all keys, shape: "logits.shape[:2]", dtype: float32, tolerance: elementwise}
preconditions:
  - The splits in use are finite.
notes:
  - Upstream takes the buffers `o` and `lse` as arguments. A port allocates them.
  - In serving, `logits` can have more than 2^31 elements, so upstream takes a row's offset in 64 bits. No case is that large.
  - Where `n` is 0, upstream writes NaN to `o`.
  - Upstream's `OUTPUT_FP16` is set only for a float16 output, where it changes nothing.
work:
  vector_flops: 2 * heads * value_dim * used_splits(b_seq_len, splits, window).sum()
  bytes_read: nbytes(b_seq_len) + 4 * heads * (value_dim + 1) * used_splits(b_seq_len, splits, window).sum()
  bytes_written: nbytes(o, lse)
cases:
  - {id: deepseek_mla, batch: 5, longest: 4096, heads: 16, value_dim: 512, splits: 8, dtype: bfloat16, empty: 2}
  - {id: fewer_keys_than_splits, batch: 53, longest: 20, heads: 3, value_dim: 512, splits: 8, dtype: bfloat16}
  - {id: one_split, batch: 3, longest: 500, heads: 128, value_dim: 256, splits: 1, dtype: float16, empty: 1}
  - {id: short_window, batch: 24, longest: 40, heads: 4, value_dim: 80, splits: 8, dtype: float16, window: 17, empty: 1}
  - {id: large_sums_far_apart, batch: 7, longest: 70, heads: 7, value_dim: 96, splits: 32, dtype: float32, mean: 200, spread: 40, scale: 100}
  - {id: negative_sums_tiny_values, batch: 7, longest: 900, heads: 7, value_dim: 96, splits: 32, dtype: float32, mean: -150, scale: 1e-6}
  - {id: most_splits, batch: 3, longest: 1000, heads: 5, value_dim: 128, splits: 216, dtype: bfloat16, mean: 0}
  - {id: views, batch: 9, longest: 30, heads: 16, value_dim: 512, splits: 8, dtype: bfloat16, empty: 1, as_views: true}
performance:
  - {id: deepseek_v3_tp8_decode, batch: 128, longest: 8192, shortest: 512, heads: 16, value_dim: 512, splits: 16, dtype: bfloat16}
  - {id: kimi_k2_dp_decode, batch: 32, longest: 4096, shortest: 512, heads: 64, value_dim: 512, splits: 8, dtype: bfloat16}
between: {shortest: 1}
ranges:
  batch: {min: 1, max: 12}
  longest: [3, 20, 70, 5000]
  heads: {min: 2, max: 16}
  value_dim: [96, 128, 512]
  splits: [2, 8, 32]
  dtype: [bfloat16, float16]
  window: [0, 0, 9, 128]
  empty: [0, 2]

schema_version: 1
version: 2
title: Prefill attention over packed sequences
category: attention
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/attention/triton_ops/prefill_attention.py
  kernel: _fwd_kernel
  launcher: context_attention_fwd
callers: [sglang/srt/layers/attention/vision.py:351, sglang/srt/layers/attention/vision.py:370]
semantics: |
  Sequence `b` holds the tokens from `b_start_loc[b]`, for `b_seq_len[b]`. Within each sequence, and for each
  query head `h` with its key and value head `g = h // (heads // kv_heads)`:

      scores = q[:, h] @ k[:, g].T * sm_scale
      scores[i, j] = -inf where j > i             # only when is_causal
      output[:, h] = softmax(scores, axis=1) @ v[:, g]
inputs:
  q: "[tokens, heads, head_dim]; q, k and v may be views of one fused projection"
  k: "[tokens, kv_heads, head_dim]"
  v: "[tokens, kv_heads, head_dim]"
  b_start_loc: "[batch] int32, or [batch + 1] with the number of tokens at the end"
  b_seq_len: "[batch] int32, of which some may be 0; together the sequences cover all tokens"
  max_input_len: int, the largest of b_seq_len
  is_causal: bool
  sm_scale: float, or None for 1 / sqrt(head_dim)
layouts:
  q: [0]
  k: [0]
  v: [0]
  b_start_loc: contiguous
  b_seq_len: contiguous
outputs:
  output: {about: the attended values, shape: q.shape, dtype: q.dtype, tolerance: dot}
host_readable: [b_start_loc, b_seq_len]
preconditions:
  - "`kv_heads` divides `heads`, and `head_dim` is a multiple of 8 from 16 to 128."
notes:
  - Upstream takes the output buffer as its argument `o`. A port allocates it.
  - Upstream rounds the probabilities to the dtype of `v` before the second product.
  - Only vision encoders call the launcher in that release, and never with `is_causal`.
metamorphic:
  - {scale: [v, output]}
work:
  cube_flops: 4 * heads * head_dim * attended_pairs(b_seq_len, b_seq_len, is_causal)
  cube_dtype: q.dtype
  vector_flops: 4 * heads * attended_pairs(b_seq_len, b_seq_len, is_causal)
  bytes_read: nbytes(q, k, v, b_start_loc, b_seq_len)
  bytes_written: nbytes(output)
cases:
  - {id: llama_gqa, batch: 2, longest: 129, heads: 32, kv_heads: 8, head_dim: 128, dtype: bfloat16, fused: true}
  - {id: single_tokens, batch: 3, longest: 1, heads: 4, kv_heads: 4, head_dim: 64, dtype: bfloat16}
  - {id: long_mqa, batch: 1, longest: 1023, heads: 2, kv_heads: 1, head_dim: 64, dtype: float16}
  - {id: qwen_vl_vision, batch: 3, longest: 255, heads: 2, kv_heads: 2, head_dim: 80, dtype: bfloat16, is_causal: false}
  - {id: sharp_scores, batch: 4, longest: 127, heads: 6, kv_heads: 2, head_dim: 32, dtype: float16, scale: 6}
  - {id: given_scale, batch: 5, longest: 192, heads: 3, kv_heads: 3, head_dim: 72, dtype: float16, sm_scale: 0.3, is_causal: false}
  - {id: qwen2_5_vl_windows, batch: 50, longest: 64, heads: 2, kv_heads: 2, head_dim: 80, dtype: bfloat16, is_causal: false, with_total: true, empty_first: true}
  - {id: views, batch: 2, longest: 70, heads: 2, kv_heads: 2, head_dim: 80, dtype: bfloat16, is_causal: false, with_total: true, as_views: true}
performance:
  - {id: llama3_8b_prefill, batch: 4, longest: 2048, heads: 32, kv_heads: 8, head_dim: 128, dtype: bfloat16}
  - {id: qwen2_vl_vision, batch: 4, longest: 4096, heads: 16, kv_heads: 16, head_dim: 80, dtype: bfloat16, is_causal: false}
between: {}
ranges:
  batch: {min: 1, max: 4}
  longest: {min: 1, max: 300}
  grouping: [{heads: 4, kv_heads: 4}, {heads: 8, kv_heads: 2}, {heads: 7, kv_heads: 1}]
  head_dim: [64, 80, 128]
  dtype: [bfloat16, float16]
  is_causal: [true, false]
  fused: [true, false]
  with_total: [true, false]
  empty_first: [true, false]

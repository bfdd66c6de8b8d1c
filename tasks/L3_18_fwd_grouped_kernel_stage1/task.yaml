schema_version: 1
version: 2
title: First stage of split decoding over a paged cache, for GQA and MLA
category: attention
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/attention/ops/triton_decode_attention.py
  kernel: _fwd_grouped_kernel_stage1
  launcher: _decode_grouped_att_m_fwd
callers: [vllm/v1/attention/backends/mla/triton_mla.py:157]
semantics: |
  Sequence `b` has one query token and `B_Seqlen[b]` keys and values. Token `t` lies in page
  `Req_to_tokens[b, t // page_size]` of each buffer, at slot `t % page_size`. Query head `h` uses key and value
  head `h // (heads // kv_heads)`.

  Split `s` holds the tokens from `s * n` up to `(s + 1) * n`, where `n = ceil(B_Seqlen[b] / num_kv_splits)`. For
  each split that has tokens:

      scores = keys @ q[b, h] * sm_scale
      scores = logit_cap * tanh(scores / logit_cap)     # only when logit_cap > 0
      att_out[b, h, s] = softmax(scores) @ values
      att_lse[b, h, s] = log(sum(exp(scores)))

  A split without tokens keeps its entries. Slots that hold no sequence's token may be NaN, which must not reach any output.
inputs:
  q: "[batch, heads, head_dim]"
  k_buffer: "[pages, page_size, kv_heads, head_dim]"
  v_buffer: "[pages, page_size, kv_heads, value_dim], contiguous, or for MLA a view of the first channels of k_buffer"
  att_out: "[batch, heads, num_kv_splits, value_dim] float32, a view of a buffer whose rows are one longer"
  att_lse: "[batch, heads, num_kv_splits] float32, a view of the last column of that buffer"
  Req_to_tokens: "[batch, most pages] int32, padded with 0"
  B_Seqlen: "[batch] int32; 0 where context parallelism leaves this rank none of a sequence"
  num_kv_splits: int
  sm_scale: float
  page_size: int
  logit_cap: float, 0 for none
layouts:
  q: contiguous
  k_buffer: contiguous
  v_buffer: described
  att_out: described
  att_lse: described
  Req_to_tokens: contiguous
  B_Seqlen: contiguous
outputs:
  att_out: {about: each split's attended values, tolerance: reduction, narrowest: q.dtype}
  att_lse: {about: each split's log-sum-exp, tolerance: elementwise, row_axes: 2}
host_readable: [B_Seqlen]
preconditions:
  - "`kv_heads` divides `heads`."
  - >-
    With several key heads, a group of more than 16 query heads is a multiple of 16. Upstream would otherwise pair
    some queries with the wrong key head.
  - Each buffer has fewer than `2 ** 31` elements, since upstream's offsets are int32.
notes:
  - >-
    Upstream's `att_out` is the whole buffer. Here its last column has a key of its own, so that the size of the
    log-sum-exp does not widen the limit for the values.
  - Upstream rounds the probabilities to the dtype of the values before the second product.
  - Only MLA calls the launcher in that release, with 1 or 4 splits and no `logit_cap`.
work:
  cube_flops: 2 * heads * B_Seqlen.sum() * (head_dim + v_buffer.shape[-1])
  cube_dtype: q.dtype
  vector_flops: 4 * heads * B_Seqlen.sum()
  bytes_read: >-
    nbytes(q, B_Seqlen) + 4 * cdiv(B_Seqlen, page_size).sum()
    + B_Seqlen.sum() * nbytes(k_buffer[0, 0], None if latent else v_buffer[0, 0])
  bytes_written: 4 * heads * (v_buffer.shape[-1] + 1) * split_count(B_Seqlen, splits)
cases:
  - {id: deepseek_mla, batch: 3, longest: 255, heads: 16, kv_heads: 1, head_dim: 576, latent: 512, dtype: bfloat16}
  - {id: kimi_one_split, batch: 3, longest: 127, heads: 8, kv_heads: 1, head_dim: 576, latent: 512, dtype: bfloat16, page_size: 48, splits: 1, stale_nan: true}
  - {id: single_keys, batch: 3, longest: 1, heads: 8, kv_heads: 2, head_dim: 64, dtype: bfloat16}
  - {id: minicpm3_mla, batch: 2, longest: 130, heads: 40, kv_heads: 1, head_dim: 288, latent: 256, dtype: float16, page_size: 64, splits: 2}
  - {id: long_capped, batch: 2, longest: 1023, heads: 6, kv_heads: 2, head_dim: 80, dtype: float16, logit_cap: 3.0, page_size: 1, splits: 3}
  - {id: sharp_wide_groups, batch: 5, longest: 40, heads: 64, kv_heads: 2, head_dim: 32, dtype: float16, scale: 6, splits: 16}
  - {id: context_parallel, batch: 49, longest: 3, heads: 16, kv_heads: 1, head_dim: 576, latent: 512, dtype: bfloat16, empty: 3}
  - {id: two_latent_heads, batch: 2, longest: 40, heads: 8, kv_heads: 2, head_dim: 288, latent: 256, dtype: float16, splits: 2}
  - {id: longest_context, batch: 1, longest: 144, heads: 8, kv_heads: 1, head_dim: 576, latent: 512, dtype: bfloat16, page_size: 48, splits: 1, full_table: true}
performance:
  - {id: deepseek_v3_tp8_decode, batch: 64, longest: 4096, heads: 16, kv_heads: 1, head_dim: 576, latent: 512, dtype: bfloat16}
  - {id: deepseek_v3_dp_decode, batch: 32, longest: 4096, heads: 128, kv_heads: 1, head_dim: 576, latent: 512, dtype: bfloat16}
between: {}
ranges:
  batch: {min: 1, max: 5}
  longest: {min: 1, max: 300}
  heads:
    - {heads: 16, kv_heads: 1, head_dim: 576, latent: 512}
    - {heads: 8, kv_heads: 2, head_dim: 128}
    - {heads: 14, kv_heads: 2, head_dim: 96}
  page_size: [1, 16, 64]
  splits: [1, 2, 4, 8]
  logit_cap: [0.0, 5.0]
  dtype: [bfloat16, float16]
  empty: [0, 1]
  stale_nan: [false, true]

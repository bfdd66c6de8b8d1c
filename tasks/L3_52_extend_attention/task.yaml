schema_version: 1
title: Attention of new tokens over a cached prefix and over themselves
category: attention
upstream:
  package: sglang
  version: 1.0.1
  path: sglang/kernels/ops/attention/extend_attention.py
  kernel: _fwd_kernel
callers:
  - sglang/srt/layers/attention/triton_backend.py:2340
  - sglang/srt/layers/attention/triton_backend.py:2489
  - sglang/srt/layers/attention/triton_backend.py:2534
semantics: |
  Sequence `b` has `p` prefix tokens and then `n` new tokens:

      slots = kv_indices[kv_indptr[b] : kv_indptr[b + 1]]       # p of them
      rows = qo_indptr[b] : qo_indptr[b + 1]                    # n of them
      keys = concat(k_buffer[slots] * k_scale, k_extend[rows])
      values = concat(v_buffer[slots] * v_scale, v_extend[rows])

  Query `i` is row `i` of `q_extend[rows]`. It sees the whole prefix. Which new tokens `j` it sees depends on the first
  of these that applies:

      skip_extend:    none
      custom_mask:    those where custom_mask[mask_indptr[b] + i * (w + p + n) + w + p + j] is not 0
      is_causal:      j <= i
      otherwise:      all

  Here `w` is `window_kv_offsets[b]`, or 0 if that is None. When `sliding_window_size > 0`, the query also sees only
  `keys[t]` with `abs(p + i - t) <= sliding_window_size`.

  Query head `h` uses key and value head `h // (heads // kv_heads)`. Over the keys that it sees, in place:

      score = sm_scale * dot(query, key)
      score = logit_cap * tanh(score / logit_cap)               # only when logit_cap > 0
      total = sum(exp(score)) + exp(sinks[h])                   # the sink only when given
      o_extend[row, h] = sum(exp(score) * value) / total
      lse_extend[row, h] = log(total)                           # only when given

  A query that sees no key gets zeros and -inf. Rows from `qo_indptr[-1]` on keep their values.
inputs:
  q_extend: "[tokens, heads, head_dim], bfloat16 or float16"
  k_extend: "[tokens, kv_heads, head_dim] in the dtype of q_extend; it has no rows when skip_extend is true"
  v_extend: "[tokens, kv_heads, value_dim], likewise"
  o_extend: "[tokens, heads, value_dim] in the dtype of q_extend, or float32"
  k_buffer: "[slots, kv_heads, head_dim] in the dtype of q_extend, or float8_e4m3fn"
  v_buffer: "[slots, kv_heads, value_dim]; for MLA it may be a view of the first channels of k_buffer"
  qo_indptr: "[batch + 1] int32 or int64, from 0; each sequence has at least one new token"
  kv_indptr: "[batch + 1] int32, from 0; a prefix may be empty"
  kv_indices: "[at least kv_indptr[-1]] int64 or int32; it may be empty"
  custom_mask: "one axis, bool or uint8, or None. Its columns for the prefix are true, and need not be read."
  is_causal: bool
  mask_indptr: "[batch + 1] int64 with a custom mask, or None"
  max_len_extend: int, the most new tokens in a sequence
  k_scale: float, 1 unless the cache is fp8
  v_scale: float, 1 unless the cache is fp8
  sm_scale: float
  logit_cap: float, 0 for none
  sliding_window_size: int, -1 for none
  sinks: "[heads] in the dtype of q_extend, or None"
  window_kv_offsets: >-
    [batch] int32 with both a custom mask and a window, or None: how many earlier tokens the mask has columns for
    but kv_indices leaves out
  lse_extend: "[tokens, heads] float32, or None"
  skip_prefix: bool; when true, every prefix is empty
  skip_extend: bool
layouts:
  q_extend: [0]
  k_extend: [0]
  v_extend: [0]
  o_extend: contiguous
  k_buffer: [0]
  v_buffer: [0]
  qo_indptr: contiguous
  kv_indptr: contiguous
  kv_indices: contiguous
  custom_mask: contiguous
  mask_indptr: contiguous
  sinks: contiguous
  window_kv_offsets: contiguous
  lse_extend: contiguous
pool:
  caches: [k_buffer, v_buffer]
  indices: {kv_indices: 1}
outputs:
  o_extend: {about: the attended values, tolerance: reduction, narrowest: q_extend.dtype}
  lse_extend: {about: each query's log-sum-exp, tolerance: elementwise}
preconditions:
  - "`kv_heads` divides `heads`."
  - >-
    With `is_causal`, a custom mask shows no query a later token. Upstream would drop those that lie in a later tile.
  - With `skip_prefix` or `skip_extend` there is no custom mask, no window and no sink.
  - No fp8 code is NaN.
notes:
  - Upstream rounds the probabilities to the dtype of the queries before the second product.
  - >-
    With an fp8 cache, upstream by default rounds the queries and the probabilities to fp8 too. The task follows its
    option `bf16_dot`, which does not.
  - Upstream's `page_size` changes no address, so the task does not have it.
  - >-
    Left out: `score_mod`, `block_boundaries`, Grok's `xai_temperature_len`, a custom mask over the prefix, and the
    paths for ROCm.
metamorphic:
  - {scale: [v_extend, v_buffer, o_extend]}
work:
  cube_flops: 2 * heads * (head_dim + o_extend.shape[2]) * pairs(inputs)
  cube_dtype: q_extend.dtype
  vector_flops: 4 * heads * pairs(inputs)
  bytes_read: >-
    nbytes(*(x[: qo_indptr[-1]] for x in (q_extend, k_extend, v_extend)), qo_indptr, kv_indptr, sinks)
    + kv_indptr[-1] * (kv_indices.itemsize + nbytes(k_buffer[0]))
    + kv_indptr[-1] * nbytes(v_buffer[0]) * (v_buffer.data_ptr() != k_buffer.data_ptr())
    + (qo_indptr.diff().square().sum() if mask else 0)
  bytes_written: qo_indptr[-1] * (nbytes(o_extend[0]) + 4 * heads * (lse_extend is not None))
cases:
  - {id: llama_gqa, batch: 3, longest: 130, context: 200, heads: 32, kv_heads: 8, head_dim: 128, dtype: bfloat16}
  - {id: gpt_oss_window_sinks, batch: 3, longest: 400, context: 300, heads: 8, kv_heads: 1, head_dim: 64, dtype: bfloat16, window: 127, with_sinks: true, padding: 3}
  - {id: deepseek_mla_tree, batch: 3, longest: 35, shortest: 35, context: 129, heads: 4, kv_heads: 1, head_dim: 576, value_dim: 512, dtype: bfloat16, mask: bool}
  - {id: capped_tree_in_window, batch: 50, longest: 8, shortest: 8, context: 60, heads: 2, kv_heads: 2, head_dim: 80, dtype: float16, mask: uint8, window: 21, logit_cap: 2.0, scale: 2}
  - {id: sharp_both_ways_in_window, batch: 2, longest: 300, context: 40, heads: 3, kv_heads: 1, head_dim: 32, dtype: float16, is_causal: false, window: 33, scale: 6}
  - {id: fp8_masked_views, batch: 3, longest: 140, context: 257, heads: 6, kv_heads: 2, head_dim: 96, dtype: float16, kv_dtype: float8_e4m3fn, is_causal: false, mask: bool, as_views: true}
  - {id: prefix_only_with_lse, batch: 4, longest: 65, context: 150, heads: 4, kv_heads: 2, head_dim: 192, value_dim: 128, dtype: float16, only: prefix, padding: 2}
  - {id: new_tokens_only_with_lse, batch: 2, longest: 127, context: 0, heads: 52, kv_heads: 4, head_dim: 32, dtype: float16, only: extend}
  - {id: far_slots, batch: 3, longest: 5, context: 150, heads: 32, kv_heads: 8, head_dim: 128, dtype: bfloat16, index_dtype: int32, far: true}
performance:
  - {id: llama3_8b_chunked_prefill, batch: 2, longest: 512, context: 512, heads: 32, kv_heads: 8, head_dim: 128, dtype: bfloat16}
  - {id: qwen3_32b_tp4_tree_verify, batch: 8, longest: 32, shortest: 32, context: 2048, heads: 16, kv_heads: 2, head_dim: 128, dtype: bfloat16, mask: bool}
between: {}
ranges:
  batch: {min: 1, max: 4}
  longest: {min: 1, max: 150}
  context: {min: 0, max: 300}
  heads:
    - {heads: 8, kv_heads: 2, head_dim: 128}
    - {heads: 7, kv_heads: 1, head_dim: 64}
    - {heads: 3, kv_heads: 3, head_dim: 80}
    - {heads: 4, kv_heads: 4, head_dim: 192, value_dim: 128}
    - {heads: 4, kv_heads: 1, head_dim: 576, value_dim: 512}
  dtype: [bfloat16, float16]
  kv_dtype: [null, null, float8_e4m3fn]
  is_causal: [true, true, false]
  logit_cap: [0.0, 0.0, 5.0]
  masking:
    - {window: -1}
    - {window: 63, with_sinks: true}
    - {mask: bool}
    - {mask: uint8, window: 100}
    - {only: extend}
    - {only: prefix, context: 200}
  padding: [0, 3]

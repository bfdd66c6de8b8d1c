schema_version: 1
version: 2
title: Prefill attention with ALiBi over a cached prefix
category: attention
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/attention/ops/prefix_prefill.py
  kernel: _fwd_kernel_alibi
  launcher: context_attention_fwd
callers: [vllm/v1/attention/ops/chunked_prefill_paged_decode.py:279]
semantics: |
  Sequence `b` has `b_seq_len[b]` tokens. The last of them are new: the rows of `q`, `k` and `v` from
  `b_start_loc[b]` up to `b_start_loc[b + 1]`. Those before, if any, are cached. For key and value head `g`:

      block, slot = b_loc[b, t // block_size], t % block_size
      key[t, d] = k_cache[block, g, d // x, slot, d % x] * k_scale
      value[t, d] = v_cache[block, g, d, slot] * v_scale

  For the new token in row `r`, at position `i` of its sequence, and query head `h` with
  `g = h // (heads // kv_heads)`, over the cached and new tokens `t <= i`:

      score[t] = sm_scale * dot(q[r, h], key[t]) - alibi_slopes[h] * (i - t)
      o[r, h] = softmax(score) @ value

  With `skip_decode`, a sequence that has one new token is skipped, and its row of `o` keeps its values.
  Padding sequences come last, and have no tokens at all. Rows of `o` from `b_start_loc[-1]` on keep their values too.
inputs:
  q: "[tokens, heads, head_size]; q, k and v may be views of one fused projection"
  k: "[tokens, kv_heads, head_size]"
  v: "[tokens, kv_heads, head_size]"
  o: "[tokens, heads, head_size] in the dtype of q"
  k_cache: "[blocks, kv_heads, head_size / x, block_size, x] in the dtype of q or float8_e4m3fn; x elements are 16 bytes"
  v_cache: "[blocks, kv_heads, head_size, block_size] in the dtype of k_cache"
  b_loc: "[batch, most blocks] int32, padded with 0; the row of a padding sequence is all -1"
  b_start_loc: "[batch + 1] int32"
  b_seq_len: "[batch] int32"
  max_input_len: int, the most new tokens of any sequence
  k_scale: float32 tensor without axes; 1 unless the cache is fp8
  v_scale: the same for the values
  alibi_slopes: "[heads] float32"
  sm_scale: float
  skip_decode: bool, always true in serving
layouts:
  q: [0]
  k: [0]
  v: [0]
  o: contiguous
  k_cache: contiguous
  v_cache: contiguous
  b_loc: contiguous
  b_start_loc: contiguous
  b_seq_len: contiguous
  k_scale: contiguous
  v_scale: contiguous
  alibi_slopes: contiguous
pool:
  caches: [k_cache, v_cache]
  indices: {b_loc: 1}
  reserved: 1
outputs:
  o: {about: the attended values, tolerance: reduction}
host_readable: [b_start_loc, b_seq_len]
preconditions:
  - "`kv_heads` divides `heads`."
  - The slopes are positive. Upstream hides every token whose bias is above zero.
  - No fp8 code is NaN. Subnormal codes occur.
notes:
  - The launcher accepts a `sliding_window`, but this kernel ignores it, so it is left out. So are e5m2 caches.
  - The cache's slots for the new tokens hold other values than `k` and `v`, and must not be used.
  - Upstream rounds the probabilities to the dtype of `q` before the second product.
  - >-
    The cases' scales have four significant bits, so a dequantised entry is exact in the dtype of `q`. Serving has
    other scales too, and upstream rounds the entry to that dtype.
work:
  cube_flops: 4 * heads * head_size * served(b_start_loc, b_seq_len, skip_decode)[2]
  cube_dtype: q.dtype
  vector_flops: 6 * heads * served(b_start_loc, b_seq_len, skip_decode)[2]
  bytes_read: >-
    nbytes(b_start_loc, b_seq_len, alibi_slopes)
    + served(b_start_loc, b_seq_len, skip_decode)[0] * nbytes(q[0], k[0], v[0])
    + served(b_start_loc, b_seq_len, skip_decode)[1] * (nbytes(k_cache[0], v_cache[0]) + 4) // block_size
  bytes_written: served(b_start_loc, b_seq_len, skip_decode)[0] * nbytes(o[0])
cases:
  - {id: bloom_7b_tp2, batch: 2, longest: 65, context: 127, heads: 16, kv_heads: 16, head_size: 128, dtype: bfloat16, decodes: 1}
  - {id: single_tokens, batch: 3, longest: 1, context: 40, heads: 4, kv_heads: 4, head_size: 64, dtype: bfloat16, skip_decode: false}
  - {id: no_context, batch: 2, longest: 255, context: 0, heads: 4, kv_heads: 1, head_size: 64, dtype: float16}
  - {id: long_context, batch: 2, longest: 129, context: 1023, heads: 3, kv_heads: 1, head_size: 32, dtype: float16, block_size: 48}
  - {id: fp8_cache, batch: 3, longest: 31, context: 150, heads: 6, kv_heads: 2, head_size: 80, dtype: float16, kv_dtype: float8_e4m3fn, decodes: 2}
  - {id: sharp_scores, batch: 4, longest: 128, context: 256, heads: 2, kv_heads: 2, head_size: 24, dtype: float16, scale: 6}
  - {id: padded_graph, batch: 2, longest: 40, context: 50, heads: 4, kv_heads: 1, head_size: 64, dtype: float16, decodes: 49, padding: 3}
  - {id: views, batch: 2, longest: 40, context: 50, heads: 4, kv_heads: 1, head_size: 64, dtype: float16, as_views: true}
  - {id: far_blocks, batch: 2, longest: 40, context: 50, heads: 4, kv_heads: 1, head_size: 64, dtype: float16, far: true}
performance:
  - {id: bloom_7b_chunked_prefill, batch: 4, longest: 1024, context: 1024, heads: 32, kv_heads: 32, head_size: 128, dtype: bfloat16}
  - {id: baichuan2_13b_prefix_hit, batch: 8, longest: 512, context: 3072, heads: 40, kv_heads: 40, head_size: 128, dtype: bfloat16}
between: {}
ranges:
  batch: {min: 1, max: 3}
  longest: {min: 2, max: 200}
  context: {min: 0, max: 300}
  grouping: [{heads: 4, kv_heads: 4}, {heads: 6, kv_heads: 2}, {heads: 5, kv_heads: 1}]
  head_size: [64, 80, 128]
  dtype: [bfloat16, float16]
  kv_dtype: [null, null, float8_e4m3fn]
  block_size: [16, 32]
  decodes: [0, 2]
  skip_decode: [true, false]
  padding: [0, 2]

schema_version: 1
version: 2
title: Decoding attention over a PagedAttention cache
category: attention
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/attention/ops/chunked_prefill_paged_decode.py
  kernel: kernel_paged_attention_2d
  launcher: chunked_prefill_paged_decode
callers: [vllm/v1/attention/backends/rocm_attn.py:383]
semantics: |
  Sequence `b` owns the rows of `query` from `query_start_loc[b]` up to `query_start_loc[b + 1]`. If it has
  several, they belong to the prefill kernel and keep their values in `output`. If it has one row `r`, that attends
  to `n = seq_lens[b]` cached tokens. For query head `h`, with `g = h // (heads // kv_heads)`:

      block, slot = block_table[b, t // block_size], t % block_size
      key[t, d] = key_cache[block, g, d // x, slot, d % x] * k_scale
      value[t, d] = value_cache[block, g, d, slot] * v_scale
      score[t] = sm_scale * dot(query[r, h], key[t])
      score[t] -= alibi_slopes[h] * (n - 1 - t)                 # only when given
      score[t] = -inf where n - 1 - t >= sliding_window         # only when sliding_window > 0
      output[r, h] = sum(exp(score) * value) / (sum(exp(score)) + exp(sinks[h]))

  Without `sinks`, that last term is absent.

  Padding sequences come last, with no rows and a length of 0. For each of them, `query` and `output` have one more
  row at the end, and those rows of `output` keep their values.
inputs:
  query: "[tokens, heads, head_size]"
  output: "[tokens, heads, head_size] in the dtype of query"
  key_cache: "[blocks, kv_heads, head_size / x, block_size, x] in the dtype of query or float8_e4m3fn; x elements are 16 bytes"
  value_cache: "[blocks, kv_heads, head_size, block_size] in the dtype of key_cache"
  block_table: "[batch, most blocks] int32, padded with 0; the row of a padding sequence is all -1"
  query_start_loc: "[batch + 1] int32"
  seq_lens: "[batch] int32"
  k_scale: float32 tensor without axes; 1 unless the cache is fp8
  v_scale: the same for the values
  alibi_slopes: "[heads] float32, or None"
  sliding_window: int; -1 or 0 for none
  sm_scale: float
  sinks: "[heads] in the dtype of query, or None"
layouts:
  query: [0]
  output: contiguous
  key_cache: [0]
  value_cache: {like: key_cache}
  block_table: contiguous
  query_start_loc: contiguous
  seq_lens: contiguous
  k_scale: contiguous
  v_scale: contiguous
  alibi_slopes: contiguous
  sinks: contiguous
pool:
  caches: [key_cache, value_cache]
  indices: {block_table: 1}
  reserved: 1
outputs:
  output: {about: the attended values of the decoding rows, tolerance: reduction}
host_readable: [query_start_loc, seq_lens]
preconditions:
  - "`kv_heads` divides `heads`."
  - "`block_size` is a power of two from 16, or a multiple of 32. Unused slots hold finite values, since upstream reads whole tiles."
  - No fp8 code is NaN. Subnormal codes occur.
notes:
  - The launcher first runs a prefill kernel for the other rows, which is no part of the task. Nor are the arguments that only it uses.
  - Upstream hides a token outside the window with a score of -10000, and adds 1e-10 to the denominator. Neither shows in any case.
  - Upstream reads the tokens outside a window too, and the work counts them. No performance case has a window.
  - Upstream writes zeros to the first padding row of `output`. The cases already have zeros there, so a port may do the same.
  - Upstream rounds the probabilities to the dtype of `query` before the second product.
  - "Left out: fp8 output (`output_scale`), e5m2 caches, and block tables of addresses."
  - >-
    The cases' scales have four significant bits, so a dequantised entry is exact in the dtype of `query`. Serving has
    other scales too, and upstream rounds the entry to that dtype.
work:
  cube_flops: 4 * heads * head_size * decoding(query_start_loc, seq_lens).sum()
  cube_dtype: query.dtype
  vector_flops: 4 * heads * decoding(query_start_loc, seq_lens).sum()
  bytes_read: >-
    (batch + (padding > 0)) * nbytes(query[0]) + nbytes(query_start_loc, seq_lens, alibi_slopes, sinks)
    + int(cdiv(decoding(query_start_loc, seq_lens), tile_of(block_size)).sum()) * tile_of(block_size)
    * (nbytes(key_cache[0], value_cache[0]) + 4) // block_size
  bytes_written: (batch + (padding > 0)) * nbytes(output[0])
cases:
  - {id: llama_gqa, batch: 3, longest: 255, heads: 32, kv_heads: 8, head_size: 128, dtype: bfloat16}
  - {id: single_keys, batch: 3, longest: 1, heads: 4, kv_heads: 4, head_size: 64, dtype: bfloat16, prefills: 1}
  - {id: gpt_oss_window_sinks, batch: 4, longest: 300, heads: 16, kv_heads: 2, head_size: 64, dtype: bfloat16, window: 128, with_sinks: true}
  - {id: qwen3_next_blocks, batch: 2, longest: 1023, heads: 4, kv_heads: 1, head_size: 256, dtype: float16, block_size: 544}
  - {id: fp8_alibi_mixed, batch: 5, longest: 127, heads: 6, kv_heads: 2, head_size: 80, dtype: float16, kv_dtype: float8_e4m3fn, alibi: true, prefills: 6, block_size: 32}
  - {id: sharp_mqa, batch: 4, longest: 128, heads: 24, kv_heads: 1, head_size: 32, dtype: float16, scale: 6, window: 50}
  - {id: sinks_with_alibi, batch: 9, longest: 33, heads: 10, kv_heads: 2, head_size: 48, dtype: float16, with_sinks: true, alibi: true, window: 7, scale: 1}
  - {id: padded_graph, batch: 53, longest: 40, heads: 4, kv_heads: 4, head_size: 64, dtype: bfloat16, padding: 3}
  - {id: views, batch: 3, longest: 40, heads: 32, kv_heads: 8, head_size: 128, dtype: bfloat16, prefills: 1, window: 0, as_views: true}
  - {id: far_blocks, batch: 3, longest: 40, heads: 32, kv_heads: 8, head_size: 128, dtype: bfloat16, far: true}
performance:
  - {id: llama3_8b_decode, batch: 64, longest: 4096, heads: 32, kv_heads: 8, head_size: 128, dtype: bfloat16}
  - {id: llama3_70b_fp8_cache, batch: 32, longest: 8192, heads: 64, kv_heads: 8, head_size: 128, dtype: bfloat16, kv_dtype: float8_e4m3fn}
between: {}
ranges:
  batch: {min: 1, max: 5}
  longest: {min: 1, max: 400}
  grouping: [{heads: 8, kv_heads: 2}, {heads: 7, kv_heads: 1}, {heads: 4, kv_heads: 4}]
  head_size: [64, 80, 128]
  dtype: [bfloat16, float16]
  kv_dtype: [null, null, float8_e4m3fn]
  block_size: [16, 32, 96]
  prefills: [0, 2]
  window: [-1, 0, 100]
  scoring: [{alibi: false}, {alibi: true}, {with_sinks: true, dtype: bfloat16}]
  padding: [0, 2]

schema_version: 1
version: 2
title: Segmented decoding attention over a paged cache
category: attention
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/attention/ops/triton_unified_attention.py
  kernel: kernel_unified_attention_3d
  launcher: unified_attention
callers: [vllm/v1/attention/backends/triton_attn.py:504]
semantics: |
  Sequence `b` has the one query `q[b]` and `n = seqused_k[b]` keys and values. Token `t` lies in block
  `block_table[b, t // block_size]` of `k` and of `v`, at slot `t % block_size`. An fp8 cache is multiplied by
  `k_descale` or `v_descale`. Query head `h` uses key and value head `h // (heads // kv_heads)`.

      score[t] = softmax_scale * dot(q[b, h], key[t])
      score[t] = softcap * tanh(score[t] / softcap)             # only when softcap > 0
      score[t] -= alibi_slopes[h] * (n - 1 - t)                 # only when given
      score[t] = -inf where n - 1 - t > window_size[0]          # only when window_size[0] >= 0

  Segment `s` holds the tokens from `s * m` up to `(s + 1) * m`, where
  `m = ceil(n / (segments * tile_size)) * tile_size`. When there are `sinks`, segment 0 has one more score,
  `sinks[h]`, whose value is zero. Over the scores of each segment that has tokens:

      softmax_segm_max[b, h, s] = peak = max(score)
      softmax_segm_expsum[b, h, s] = sum(exp(score - peak))
      softmax_segm_output[b, h, s, :head_size] = sum(exp(score - peak) * value)       # not normalised

  Where all of a segment's scores are -inf, these are -inf, 1 and zeros. Everything else keeps its values:
  segments without tokens, padding sequences, rows from `batch` on, and channels from `head_size` on.

  Block 0 belongs to no sequence. The table may name it in place of a block that lies wholly before the window.
  That block, and the slots past a sequence's end, may hold NaN, which must not reach any output.
inputs:
  q: "[batch, heads, head_size]"
  k: "[blocks, block_size, kv_heads, head_size] in the dtype of q or float8_e4m3fn; k and v may be views of one cache"
  v: "[blocks, block_size, kv_heads, head_size]"
  cu_seqlens_q: "[batch + 1] int32: 0, 1, 2 and so on, with the last value repeated for each padding sequence"
  seqused_k: "[batch] int32; 0 for padding sequences, which come last"
  softmax_scale: float
  window_size: "[window - 1, 0], or [-1, -1] for no window"
  block_table: "[batch, most blocks] int32, padded with 0; the row of a padding sequence is all -1"
  softcap: float, 0 for none
  k_descale: "[batch, kv_heads] float32, one value expanded with strides of 0; 1 unless the cache is fp8"
  v_descale: the same for the values
  tile_size: int, 16 or 32
  softmax_segm_output: "[rows, heads, segments, head_size rounded up to a power of two] float32, with rows >= batch"
  softmax_segm_max: "[rows, heads, segments] float32"
  softmax_segm_expsum: "[rows, heads, segments] float32"
  alibi_slopes: "[heads] float32, or None"
  sinks: "[heads] in the dtype of q, or None"
layouts:
  q: [0]
  k: [0]
  v: {like: k}
  cu_seqlens_q: contiguous
  seqused_k: contiguous
  block_table: contiguous
  k_descale: described
  v_descale: described
  softmax_segm_output: contiguous
  softmax_segm_max: contiguous
  softmax_segm_expsum: contiguous
  alibi_slopes: contiguous
  sinks: contiguous
pool:
  caches: [k, v]
  indices: {block_table: 1}
  reserved: 1
outputs:
  softmax_segm_output: {about: each segment's weighted values, tolerance: reduction, narrowest: q.dtype}
  softmax_segm_max: {about: each segment's largest score, tolerance: elementwise, row_axes: 2}
  softmax_segm_expsum: {about: each segment's sum of weights, tolerance: elementwise}
host_readable: [cu_seqlens_q, seqused_k]
preconditions:
  - "`kv_heads` divides `heads`."
  - A row of `block_table` covers its sequence's length rounded up to `tile_size`, since upstream loads it without a mask.
  - The segments' buffers have fewer than `2 ** 31` elements.
  - No fp8 code is NaN. Subnormal codes occur.
notes:
  - >-
    The launcher picks this kernel only for batches of single queries, and then merges the segments with another
    kernel, which is no part of the task. It also picks `tile_size`: 32 for Gemma 3 and otherwise 16.
  - A sum of 1 for a segment outside the window is upstream's starting value. The merge gives it a weight of zero.
  - Upstream rounds the weights to the dtype of `q` before the second product.
  - "Left out: fp8 queries, which only CUDA makes, and `qq_bias` and `mm_prefix_range`, which relate several queries of one sequence."
  - >-
    The cases' scales have four significant bits, so a dequantised entry is exact in the dtype of `q`. Serving has
    other scales too, and upstream rounds the entry to that dtype.
work:
  cube_flops: 4 * heads * head_size * visible_keys(seqused_k, window)
  cube_dtype: q.dtype
  vector_flops: 4 * heads * visible_keys(seqused_k, window)
  bytes_read: >-
    batch * nbytes(q[0]) + nbytes(cu_seqlens_q, seqused_k, alibi_slopes, sinks)
    + visible_keys(seqused_k, window, tile_size) * (nbytes(k[0, 0], v[0, 0]) + 4 / block_size)
  bytes_written: 4 * heads * (head_size + 2) * split_count(seqused_k, segments, tile_size)
cases:
  - {id: llama_gqa, batch: 3, longest: 300, heads: 32, kv_heads: 8, head_size: 128, dtype: bfloat16, padding: 1}
  - {id: single_keys, batch: 5, longest: 1, heads: 8, kv_heads: 8, head_size: 64, dtype: bfloat16}
  - {id: gpt_oss_window_sinks, batch: 4, longest: 1023, heads: 16, kv_heads: 2, head_size: 64, dtype: bfloat16, window: 128, with_sinks: true}
  - {id: capped_window, batch: 7, longest: 255, heads: 10, kv_heads: 2, head_size: 80, dtype: float16, window: 47, softcap: 2.0, segments: 4, tile_size: 32}
  - {id: fp8_alibi, batch: 9, longest: 127, heads: 6, kv_heads: 2, head_size: 96, dtype: float16, kv_dtype: float8_e4m3fn, alibi: true, segments: 2, block_size: 48}
  - {id: sharp_mqa, batch: 4, longest: 128, heads: 24, kv_heads: 1, head_size: 32, dtype: float16, scale: 6, segments: 4, padding: 2}
  - {id: short_with_sinks, batch: 18, longest: 65, heads: 4, kv_heads: 2, head_size: 32, dtype: float16, with_sinks: true, window: 17, segments: 2}
  - {id: gemma3_freed_blocks, batch: 2, longest: 1045, heads: 4, kv_heads: 2, head_size: 256, dtype: bfloat16, window: 1024, tile_size: 32, stale_nan: true, padding: 1, spare_rows: 5}
  - {id: many_sequences, batch: 50, longest: 40, heads: 4, kv_heads: 2, head_size: 32, dtype: float16, with_sinks: true, window: 17, segments: 2, stale_nan: true}
  - {id: views, batch: 2, longest: 40, heads: 32, kv_heads: 8, head_size: 128, dtype: bfloat16, padding: 1, spare_rows: 2, as_views: true}
  - {id: far_blocks, batch: 2, longest: 40, heads: 32, kv_heads: 8, head_size: 128, dtype: bfloat16, padding: 1, far: true}
performance:
  - {id: llama3_8b_decode, batch: 16, longest: 8192, heads: 32, kv_heads: 8, head_size: 128, dtype: bfloat16}
  - {id: qwen3_32b_fp8_cache, batch: 8, longest: 32768, heads: 64, kv_heads: 8, head_size: 128, dtype: bfloat16, kv_dtype: float8_e4m3fn}
between: {}
ranges:
  batch: {min: 1, max: 5}
  longest: {min: 1, max: 400}
  grouping: [{heads: 8, kv_heads: 2}, {heads: 7, kv_heads: 1}, {heads: 4, kv_heads: 4}]
  head_size: [64, 80, 128]
  dtype: [bfloat16, float16]
  kv_dtype: [null, null, float8_e4m3fn]
  block_size: [16, 32]
  segments: [4, 16]
  window: [0, 100]
  scoring: [{softcap: 0.0}, {softcap: 5.0}, {alibi: true}, {with_sinks: true, dtype: bfloat16}]
  padding: [0, 2]
  spare_rows: [0, 3]
  stale_nan: [false, true]

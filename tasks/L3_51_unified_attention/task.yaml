schema_version: 1
title: Attention for mixed prefill and decode batches over a paged cache
category: attention
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/v1/attention/ops/triton_unified_attention.py
  kernel: kernel_unified_attention
callers: [vllm/v1/attention/backends/triton_attn.py:722]
semantics: |
  Sequence `b` has `n = seqused_k[b]` keys and values. Its queries are the rows of `q` from `cu_seqlens_q[b]` up to
  `cu_seqlens_q[b + 1]`, and they stand at its last positions. Token `j` lies in block
  `block_table[b, j // block_size]` of `k` and of `v`, at slot `j % block_size`. Query head `h` uses key and value
  head `h // (heads // kv_heads)`. A cache entry stands for:

      kv_quant_mode 0:       the entry itself
      kv_quant_mode 1:       entry * k_descale[0, 0]                      # v_descale for values
      kv_quant_mode 2 or 3:  entry * k_scale_cache[block, slot, head]     # v_scale_cache for values

  The query at position `i` sees the key at position `j < n` when both of these hold:

  - `j <= i`, or the sequence is not causal, or one range of `mm_prefix_range[b]` holds both `i` and `j`;
  - `i - j <= window_size[0]`, or `window_size[0]` is -1.

  Over the keys that it sees:

      score[j] = softmax_scale * dot(query, key[j])
      score[j] = softcap * tanh(score[j] / softcap)             # only when softcap > 0
      score[j] -= alibi_slopes[h] * (i - j)                     # only when given
      output = sum(exp(score) * value) / (sum(exp(score)) + exp(sinks[h]))      # the sink only when given

  Rows of `output` from `cu_seqlens_q[-1]` on are padding, and may hold anything.
inputs:
  q: "[tokens, heads, head_size], bfloat16 or float16"
  k: >-
    [blocks, block_size, kv_heads, head_size]: in the dtype of q for mode 0, float8_e4m3fn for modes 1 and 3, and int8
    for mode 2. k and v may be views of one cache, with either the slots or the heads further apart. A slot that no
    query sees may hold NaN.
  v: shaped like k
  cu_seqlens_q: "[batch + 1] int32, from 0. Padding sequences come last and have no queries."
  max_seqlen_q: int, the most queries in a sequence
  seqused_k: "[batch] int32, at least the number of queries; 0 for padding sequences"
  max_seqlen_k: int, the largest of seqused_k
  softmax_scale: float
  causal: "bool for all sequences, or [batch] int32 with 1 for a causal sequence and 0 for another"
  window_size: "[window - 1, 0], or [-1, -1] for no window"
  block_table: "[batch, most blocks] int32, padded with 0"
  softcap: float, 0 for none
  kv_quant_mode: int from 0 to 3
  k_descale: "[batch, kv_heads] float32: one number, expanded with strides of 0. It is 1 in mode 0, and None in modes 2 and 3."
  v_descale: the same for the values
  k_scale_cache: "[blocks, block_size, kv_heads] float32 in modes 2 and 3, or None. Each scale may lie in the cache's memory, just after its codes."
  v_scale_cache: the same for the values
  alibi_slopes: "[heads] float32, or None"
  sinks: "[heads] in the dtype of q, or None"
  mm_prefix_range: "[batch, ranges, 2] int32, or None: the first and last position of each image, or (0, 0) for padding"
  mm_prefix_clamp_sliding_window: bool; when false, no image is longer than the window. It does not change the result.
layouts:
  q: [0]
  k: rows
  v: {like: k}
  cu_seqlens_q: contiguous
  seqused_k: contiguous
  causal: contiguous
  block_table: [0]
  k_descale: described
  v_descale: described
  k_scale_cache: any
  v_scale_cache: {like: k_scale_cache}
  alibi_slopes: contiguous
  sinks: contiguous
  mm_prefix_range: contiguous
pool:
  caches: [k, v, k_scale_cache, v_scale_cache]
  indices: {block_table: 1}
  reserved: 1
outputs:
  output: {about: the attended values, shape: q.shape, dtype: q.dtype, tolerance: reduction}
preconditions:
  - "`kv_heads` divides `heads`."
  - A row of `block_table` covers its sequence's length rounded up to 32, since upstream loads it without a mask.
  - The images of a sequence do not overlap, and each ends inside it.
  - A sequence that is not causal has no more queries than the window is long.
  - In mode 1 the scales have four significant bits, so a dequantised entry is exact in the dtype of `q`.
notes:
  - Upstream takes the output buffer as its argument `out`. A port allocates it.
  - Upstream rounds the probabilities to the dtype of `q` before the second product.
  - >-
    Upstream drops some values but keeps their weights if an image is longer than the window without the clamp, or
    if a sequence that is not causal has more queries than the window is long. No case has either.
  - >-
    For small decode batches the launcher can also run this kernel in segments, and merge them with another kernel.
    The result is the same, and the task takes no scratch buffers for it.
  - >-
    Left out: fp8 queries (which the engine makes for mode 1 on CUDA), fp8 output, the int4 cache, tensor descriptors,
    `qq_bias` (which no caller passes), and the options of single models: `chunk_lookback`, `rswa_window` and
    `use_alibi_sqrt`.
work:
  cube_flops: 4 * heads * head_size * pairs(inputs)
  cube_dtype: q.dtype
  vector_flops: 4 * heads * pairs(inputs)
  bytes_read: >-
    cu_seqlens_q[-1] * nbytes(q[0]) + nbytes(cu_seqlens_q, seqused_k, alibi_slopes, sinks, mm_prefix_range)
    + keys_read(inputs) * (nbytes(k[0, 0], v[0, 0]) + 8 * kv_heads * (mode >= 2) + 4 / block_size)
  bytes_written: cu_seqlens_q[-1] * nbytes(q[0])
cases:
  - {id: llama_mixed_batch, prefills: 2, decodes: 3, longest: 70, context: 150, heads: 32, kv_heads: 8, head_size: 128, dtype: bfloat16, padding: 2, stale: true}
  - {id: gpt_oss_window_sinks, prefills: 2, decodes: 4, longest: 150, context: 400, heads: 16, kv_heads: 2, head_size: 64, dtype: bfloat16, window: 128, with_sinks: true, stale: true}
  - {id: gemma4_long_images, prefills: 2, decodes: 1, longest: 255, context: 30, heads: 4, kv_heads: 2, head_size: 256, dtype: bfloat16, window: 47, image: 80, head_major: true}
  - {id: capped_short_images, prefills: 3, longest: 129, context: 9, heads: 7, kv_heads: 1, head_size: 80, dtype: float16, window: 33, image: 25, softcap: 2.0, scale: 2}
  - {id: fp8_alibi_window, prefills: 4, decodes: 50, longest: 40, context: 97, heads: 2, kv_heads: 2, head_size: 96, window: 50, dtype: float16, mode: 1, alibi: true, block_size: 48}
  - {id: int8_draft_blocks, prefills: 5, longest: 16, context: 127, heads: 4, kv_heads: 2, head_size: 64, dtype: float16, mode: 2, causal: false, window: 40}
  - {id: sharp_mixed_causality, prefills: 6, longest: 33, context: 95, heads: 24, kv_heads: 1, head_size: 32, dtype: float16, scale: 6, causal: mixed, window: 33, stale: true}
  - {id: fp8_per_head_views, prefills: 2, decodes: 2, longest: 40, context: 70, heads: 3, kv_heads: 3, head_size: 64, dtype: bfloat16, mode: 3, causal: false, head_major: true, as_views: true}
  - {id: far_decode_views, prefills: 1, decodes: 4, longest: 1, context: 200, heads: 32, kv_heads: 8, head_size: 128, dtype: bfloat16, padding: 1, far: true, as_views: true}
  - {id: images_in_many_sequences, prefills: 6, longest: 150, context: 30, heads: 4, kv_heads: 2, head_size: 256, dtype: bfloat16, window: 47, image: 80, head_major: true}
performance:
  - {id: llama3_8b_mixed_batch, prefills: 1, decodes: 24, longest: 512, context: 1024, heads: 32, kv_heads: 8, head_size: 128, dtype: bfloat16}
  - {id: gpt_oss_120b_window_prefill, prefills: 1, longest: 2048, context: 2048, heads: 64, kv_heads: 8, head_size: 64, dtype: bfloat16, window: 128, with_sinks: true}
between: {}
ranges:
  prefills: {min: 1, max: 3}
  decodes: {min: 0, max: 4}
  longest: {min: 1, max: 140}
  context: {min: 0, max: 300}
  grouping: [{heads: 8, kv_heads: 2}, {heads: 7, kv_heads: 1}, {heads: 4, kv_heads: 4}]
  head_size: [64, 80, 128]
  dtype: [bfloat16, float16]
  cache: [{mode: 0}, {mode: 0, stale: true}, {mode: 0, stale: true}, {mode: 1}, {mode: 2}, {mode: 3}]
  block_size: [16, 32]
  head_major: [true, false]
  masking:
    - {window: 0}
    - {window: 100}
    - {window: 24, image: 40}
    - {image: 30}
    - {causal: mixed}
    - {causal: false, window: 150}
  scoring: [{softcap: 0.0}, {softcap: 5.0}, {alibi: true}, {with_sinks: true, dtype: bfloat16}]
  padding: [0, 2]

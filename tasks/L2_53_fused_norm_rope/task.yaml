schema_version: 1
title: Normalise, rotate and cache the keys of sparse latent attention
category: kv_cache
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/models/deepseek_v32/common/kernels.py
  kernel: _fused_norm_rope_kernel
callers: [vllm/models/deepseek_v32/attention.py:453, vllm/models/hy_v4/common/mrope.py:163]
semantics: |
  Everything is in fp32, and only what is stored is rounded. To rotate a vector of token `t` with a table, take
  `cos, sin = table[positions[t], :32], table[positions[t], 32:]`, and for each `i` in `range(32)`:

      a, b = a * cos[i] - b * sin[i], b * cos[i] + a * sin[i]

  The pair `a, b` is the elements `2 * i, 2 * i + 1` when interleaved, and otherwise `i, i + 32`. Elements from 64 on stay as they are.
  `fp8` clamps to [-448, 448] and casts to float8_e4m3fn: to nearest, ties to even, with subnormals.

  For every row, padding included:

      q_c_out[t] = q_c[t] / sqrt(mean(q_c[t] ** 2) + q_rms_eps) * q_rms_norm_w
      kv_c_out[t] = c = kv_c[t] / sqrt(mean(kv_c[t] ** 2) + kv_rms_eps) * kv_rms_norm_w
      k_pe_out[t] = r = k_pe[t], rotated with k_rope_cos_sin_cache, always interleaved

  If there is a latent cache and `slot_mapping[t] >= 0`, with `at = divmod(slot_mapping[t], block_size)` and by `mla_kv_cache_dtype`:

      "auto":        mla_kv_cache[at] = concat(c, r)
      "fp8":         mla_codes[at] = fp8(concat(c, r) / mla_k_scale)
      "fp8_ds_mla":  mla_rope[at] = r, and for each of the four groups g of 128 values of c:
                         mla_scales[at][g] = s = 2 ** ceil(log2(max(max(abs(c[g])) / 448, 1e-4)))
                         mla_codes[at][g] = fp8(c[g] / s)

  When `has_indexer`, also for each token:

      topk_indices_buffer[t, :] = -1
      d = index_k[t] - mean(index_k[t])
      n = d / sqrt(mean(d ** 2) + index_k_layer_norm_eps) * index_k_layer_norm_w + index_k_layer_norm_bias
      x = n, rotated with index_k_rope_cos_sin_cache, interleaved if index_rope_interleave

  If `slot_mapping` is None, then `index_k_out[t] = x`. Otherwise, where it is not negative:

      at = divmod(indexer_slot_mapping[t], block_size)
      indexer_scales[at] = s = 2 ** ceil(log2(max(max(abs(x)), 1e-4) / 448))
      indexer_codes[at] = fp8(x / s)

  Everything else in the caches and in `topk_indices_buffer` keeps its value.

  For "fp8_ds_mla", the three latent caches are views of one buffer with 656 bytes for each slot: the codes, the scales, then the rotary part.
  The indexer's two caches are views of another, in which a block holds the codes of all its slots and then their scales.
  In every cache, blocks may lie any multiple of 4 bytes apart.
inputs:
  positions: "[tokens] int64, rows of the tables"
  q_c: "[q_rows, q_dim] bfloat16 or float16, with q_dim up to 2048; q_rows is less than tokens where ranks share the queries"
  q_rms_norm_w: "[q_dim], in the dtype of q_c"
  q_rms_eps: float
  kv_c: "[tokens, 512], in the dtype of q_c"
  kv_rms_norm_w: "[512], in the dtype of q_c"
  kv_rms_eps: float
  k_pe: "[tokens, 64], in the dtype of q_c"
  k_rope_cos_sin_cache: "[context, 64], in the dtype of q_c or in float32"
  index_k: "[tokens, 128] in the dtype of q_c, or None without an indexer"
  index_k_layer_norm_w: "[128] float32, or None without an indexer"
  index_k_layer_norm_bias: "[128] float32, or None without an indexer"
  index_k_layer_norm_eps: float
  index_k_rope_cos_sin_cache: like k_rope_cos_sin_cache, or None without an indexer
  topk_indices_buffer: "[rows, topk] int32, with rows >= tokens if has_indexer"
  slot_mapping: "[tokens] int64: distinct slots, or -1 for a token that is not cached here. If it is None, so are all the caches."
  indexer_slot_mapping: "[tokens] int64: distinct slots, and -1 just where slot_mapping is. None without the indexer's cache."
  indexer_codes: "[blocks, block_size, 128] float8_e4m3fn, contiguous within a block; None without an indexer or slots"
  indexer_scales: "[blocks, block_size, 1] float32, contiguous within a block; None with indexer_codes"
  mla_kv_cache: '[blocks, block_size, 576] in the dtype of q_c, contiguous within a block. Only for "auto", and even then None if the engine writes its cache later.'
  mla_codes: 'float8_e4m3fn: [blocks, block_size, 576] for "fp8", contiguous within a block, or [blocks, block_size, 512] for "fp8_ds_mla"'
  mla_scales: '[blocks, block_size, 4] float32, only for "fp8_ds_mla"'
  mla_rope: '[blocks, block_size, 64] bfloat16, only for "fp8_ds_mla"'
  mla_kv_cache_dtype: '"auto", "fp8" or "fp8_ds_mla"'
  mla_k_scale: float32 tensor without axes, used only for "fp8"; None without slots
  skip_scale: bool; true only if mla_k_scale is 1, so that the division may be left out
  has_indexer: bool; false in a layer that reuses an earlier layer's choice of tokens
  index_rope_interleave: bool
layouts:
  positions: contiguous
  q_c: [0]
  q_rms_norm_w: contiguous
  kv_c: [0]
  kv_rms_norm_w: contiguous
  k_pe: [0]
  k_rope_cos_sin_cache: contiguous
  index_k: [0]
  index_k_layer_norm_w: contiguous
  index_k_layer_norm_bias: contiguous
  index_k_rope_cos_sin_cache: contiguous
  topk_indices_buffer: contiguous
  slot_mapping: contiguous
  indexer_slot_mapping: contiguous
  indexer_codes: described
  indexer_scales: described
  mla_kv_cache: described
  mla_codes: described
  mla_scales: described
  mla_rope: described
  mla_k_scale: contiguous
pool:
  caches: [indexer_codes, indexer_scales, mla_kv_cache, mla_codes, mla_scales, mla_rope]
  indices: {slot_mapping: "indexer_codes.shape[1]", indexer_slot_mapping: "indexer_codes.shape[1]"}
outputs:
  q_c_out: {about: the normalised query latent, shape: q_c.shape, dtype: q_c.dtype, tolerance: elementwise}
  kv_c_out: {about: the normalised key latent, shape: kv_c.shape, dtype: kv_c.dtype, tolerance: elementwise}
  k_pe_out: {about: the rotated part of the key, shape: k_pe.shape, dtype: k_pe.dtype, tolerance: elementwise}
  index_k_out: {about: the indexer's key, when: has_indexer and slot_mapping is None, shape: index_k.shape, dtype: index_k.dtype, tolerance: elementwise}
  topk_indices_buffer: {about: cleared for the indexer to fill, tolerance: exact}
  indexer_codes: {about: the indexer's codes with the new tokens', tolerance: quantised}
  indexer_scales: {about: their scales, tolerance: elementwise}
  mla_kv_cache: {about: the unquantised cache with the new tokens, tolerance: elementwise}
  mla_codes: {about: the latent cache's codes with the new tokens', tolerance: quantised}
  mla_scales: {about: their scales, tolerance: elementwise}
  mla_rope: {about: the rotary parts with the new tokens', tolerance: elementwise}
preconditions:
  - No logarithm lies within 0.01 of an integer before it is rounded up. In serving some do, and there either scale is good.
  - No tensor but a cache spans 2^31 elements.
notes:
  - Upstream takes each cache as one tensor. The task takes a view of each field, so that each is compared in its own dtype.
  - Only the written codes count towards the share that may be one step off.
  - Upstream takes `kv_c_out`, `k_pe_out` and `index_k_out` as buffers. A port allocates them.
  - Left out are the NVFP4 cache and packed scales of NVIDIA's SM100, programmatic dependent launch, and the shuffled indexer cache and fp8 format of AMD GPUs.
work:
  vector_flops: 4 * (q_c.numel() + kv_c.numel()) + 3 * k_pe.numel() + has_indexer * (tokens - padding) * 8 * 128
  bytes_read: >-
    nbytes(positions, q_c, q_rms_norm_w, kv_c, kv_rms_norm_w, k_pe, index_k, index_k_layer_norm_w, index_k_layer_norm_bias)
    + nbytes(slot_mapping, indexer_slot_mapping)
    + distinct(positions) * nbytes(k_rope_cos_sin_cache, index_k_rope_cos_sin_cache) // context
  bytes_written: >-
    nbytes(q_c_out, kv_c_out, k_pe_out, index_k_out) + has_indexer * nbytes(topk_indices_buffer[:tokens])
    + mapped * (tokens - padding) * (TOKEN_BYTES.get(cache, 0) + has_indexer * INDEX_BYTES)
cases:
  - {id: deepseek_v32, tokens: 67, padding: 5, gap: 256}
  - {id: glm_unquantised, tokens: 33, q_dim: 2048, cache: auto, interleave: true, padding: 3, q_rows: 9, gap: 256, as_views: true}
  - {id: odd_sizes_fp8, tokens: 63, q_dim: 200, cache: fp8, k_scale: 0.0137, block_size: 15, topk: 1100, padding: 4, gap: 36, dtype: float16, table_dtype: float32, scale: 30, index_scale: 300}
  - {id: shared_layer_one_token, tokens: 1, cache: fp8, has_indexer: false}
  - {id: no_caches, tokens: 31, mapped: false, dtype: float16}
  - {id: no_caches_or_indexer, tokens: 9, mapped: false, has_indexer: false}
  - {id: only_the_indexer_cached, tokens: 17, cache: null, padding: 2}
  - {id: around_the_floors, tokens: 35, scale: 2e-5, index_scale: 3e-3, index_gain: 2.5e-5, eps: [1.0e-6, 2.0e-6, 1.0e-5]}
  - {id: far_blocks, tokens: 67, padding: 5, far: true}
performance:
  - {id: deepseek_v32_prefill, tokens: 8192, context: 16384}
  - {id: glm5_prefill, tokens: 2048, q_dim: 2048, cache: auto, interleave: true, context: 16384}
between: {}
ranges:
  tokens: {min: 8, max: 128}
  model: [{q_dim: 1536, interleave: false}, {q_dim: 2048, interleave: true}]
  caching: [{cache: fp8_ds_mla}, {cache: auto}, {cache: fp8, k_scale: 0.0291}, {cache: fp8}, {mapped: false}]
  has_indexer: [true, true, false]
  padding: {min: 0, max: 3}
  q_rows: [null, 5]
  gap: [0, 256]
  scale: [0.01, 1, 100]

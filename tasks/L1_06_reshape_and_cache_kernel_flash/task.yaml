schema_version: 1
version: 2
title: Write keys and values into the paged cache
category: kv_cache
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/attention/ops/triton_reshape_and_cache_flash.py
  kernel: reshape_and_cache_kernel_flash
  launcher: triton_reshape_and_cache_flash
callers: [vllm/v1/attention/backends/triton_attn.py:470, vllm/v1/attention/backends/rocm_attn.py:358]
semantics: |
  For each token `t` of `slot_mapping` whose slot is not negative, in place:

      block, offset = divmod(slot_mapping[t], block_size)
      key_cache[block, offset, h, d] = key[t, h, d]
      value_cache[block, offset, h, d] = value[t, h, d]

  When `key_cache` has five axes, the caches are head-major:

      key_cache[block, h, d // x, offset, d % x] = key[t, h, d]
      value_cache[block, h, d, offset] = value[t, h, d]

  When `kv_cache_dtype` starts with "fp8", what is stored is the byte of
  `float8_e4m3fn(clamp(float32(key) / k_scale, -448, 448))`, and the same for values with `v_scale`: to nearest, ties to even, with subnormals and the sign of zero.
  Everything else in the caches keeps its value.
inputs:
  key: "[rows, heads, head_size] with rows >= tokens"
  value: shaped like key
  key_cache: >-
    [blocks, block_size, heads, head_size], or [blocks, heads, head_size // x, block_size, x] where x elements make
    16 bytes; in the dtype of key, or for fp8 either uint8 or float8_e4m3fn. Both caches may be views of one
    tensor, and their blocks may alternate.
  value_cache: "[blocks, block_size, heads, head_size], or [blocks, heads, head_size, block_size] when head-major, with the block stride of key_cache"
  slot_mapping: "[tokens] int64, distinct slots, or -1 for padding"
  kv_cache_dtype: '"auto", or "fp8" or "fp8_e4m3", which mean the same'
  k_scale: float32 tensor without axes, used only for fp8
  v_scale: the same for the values
layouts:
  key: [0]
  value: [0]
  key_cache: [0]
  value_cache: {like: key_cache}
  slot_mapping: contiguous
  k_scale: contiguous
  v_scale: contiguous
pool:
  caches: [key_cache, value_cache]
  indices: {slot_mapping: "key_cache.shape[3 if key_cache.ndim == 5 else 1]"}
outputs:
  key_cache: {about: the cache with the new keys, tolerance: exact}
  value_cache: {about: the cache with the new values, tolerance: exact}
data_movement: true
preconditions:
  - Unless a scale is a power of two, no quotient lies within a relative 1e-5 of the midpoint between two fp8 codes.
notes:
  - Upstream also takes keys and values that are already fp8, and copies them. That is left out.
work:
  vector_flops: 2 * (tokens - padding) * heads * head_size if fp8_scales else 0
  bytes_read: nbytes(slot_mapping) + 2 * (tokens - padding) * nbytes(key[0])
  bytes_written: 2 * (tokens - padding) * heads * head_size * key_cache.itemsize
cases:
  - {id: llama_gqa, tokens: 33, heads: 8, head_size: 128, blocks: 5, dtype: bfloat16, padding: 4}
  - {id: one_token, tokens: 1, heads: 1, head_size: 64, blocks: 1, dtype: float32, block_size: 1, fused: false}
  - {id: full_cache, tokens: 255, heads: 3, head_size: 80, blocks: 17, block_size: 15, dtype: float16, layout: split, fused: false}
  - {id: fp8_scaled, tokens: 31, heads: 7, head_size: 96, blocks: 4, dtype: bfloat16, fp8_scales: [0.013, 37.1], padding: 3, unmapped: 2}
  - {id: fp8_ties_and_overflow, tokens: 127, heads: 2, head_size: 64, blocks: 5, block_size: 32, dtype: bfloat16, fp8_scales: [1, 0.25], scale: 100}
  - {id: head_major, tokens: 47, heads: 5, head_size: 128, blocks: 4, dtype: bfloat16, layout: head_major, padding: 5}
  - {id: head_major_fp8, tokens: 17, heads: 3, head_size: 64, blocks: 3, dtype: float16, layout: head_major, fp8_scales: [0.02, 0.007], scale: 1e-3}
  - {id: fp8_e4m3_typed_cache, tokens: 31, heads: 8, head_size: 128, blocks: 4, dtype: bfloat16, fp8_scales: [0.03, 0.011], spelling: fp8_e4m3, typed: true}
  - {id: views, tokens: 33, heads: 8, head_size: 128, blocks: 5, dtype: bfloat16, padding: 4, as_views: true}
  - {id: head_major_views, tokens: 47, heads: 5, head_size: 128, blocks: 4, dtype: bfloat16, layout: head_major, as_views: true}
  - {id: far_blocks, tokens: 33, heads: 8, head_size: 128, blocks: 5, dtype: bfloat16, padding: 4, far: true}
performance:
  - {id: llama3_8b_prefill, tokens: 4096, heads: 8, head_size: 128, blocks: 2048, dtype: bfloat16}
  - {id: llama3_70b_fp8_decode, tokens: 256, heads: 8, head_size: 128, blocks: 4096, dtype: bfloat16, fp8_scales: [0.02, 0.01]}
between: {}
ranges:
  tokens: {min: 4, max: 64}
  heads: {min: 1, max: 8}
  head_size: [64, 80, 128]
  blocks: {min: 4, max: 12}
  block_size: [16, 32]
  dtype: [bfloat16, float16]
  padding: {min: 0, max: 3}
  fp8_scales: [null, null, [1, 1], [0.03, 0.011]]
  layout: [interleaved, split, head_major]
  fused: [true, false]
  spelling: [fp8, fp8_e4m3]
  typed: [true, false]

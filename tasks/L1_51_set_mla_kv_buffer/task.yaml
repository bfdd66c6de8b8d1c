schema_version: 1
title: Write latent and rotary parts into the MLA cache
category: kv_cache
upstream:
  package: sglang
  version: 1.0.1
  path: sglang/kernels/ops/kvcache/mla_buffer.py
  kernel: set_mla_kv_buffer_kernel
callers:
  - sglang/srt/mem_cache/memory_pool.py:5551
  - sglang/srt/mem_cache/memory_pool.py:5643
  - sglang/srt/mem_cache/kv/layout/mla.py:401
semantics: |
  This rank stores token `t` when `loc[t] != reserved_skip_index` and `loc[t] % dcp_world_size == dcp_rank`. In place:

      slot = loc[t] // dcp_world_size
      row = concat(cache_k_nope[t, 0], cache_k_rope[t, 0])
      kv_buffer[slot, 0] = row                                  # a buffer with three axes
      kv_buffer[slot // page_size, slot % page_size, 0] = row   # a buffer with four axes

  When the buffer is float8_e4m3fn, what is stored is `float8_e4m3fn(clamp(row, -448, 448))`: to nearest, ties to even,
  with subnormals and the sign of zero. Everything else in the buffer keeps its value.
inputs:
  kv_buffer: >-
    [slots, 1, nope_dim + rope_dim], or [pages, page_size, 1, nope_dim + rope_dim]. It has the dtype of cache_k_nope,
    or it is float8_e4m3fn with three axes and that is bfloat16.
  loc: "[tokens] int64 or int32, not negative; distinct, except that every padding token has reserved_skip_index"
  cache_k_nope: "[tokens, 1, nope_dim]: bfloat16, float16, or uint8 for rows that are already quantised"
  cache_k_rope: "[tokens, 1, rope_dim] in the same dtype; the two parts may be views of one tensor"
  reserved_skip_index: int, 0
  dcp_world_size: int, the number of ranks that share the cache; 1 when the buffer has four axes
  dcp_rank: int, below dcp_world_size
layouts:
  kv_buffer: [0, 1]
  loc: contiguous
  cache_k_nope: [0]
  cache_k_rope: [0]
pool:
  caches: [kv_buffer]
  indices: {loc: "kv_buffer.shape[1] * dcp_world_size"}
  reserved: 1
outputs:
  kv_buffer: {about: the cache with the new rows, tolerance: exact}
data_movement: true
preconditions:
  - Values that are cast to fp8 are finite.
notes:
  - "Left out: rows without a rotary part, for which the launcher takes another kernel, and dependent launch."
work:
  bytes_read: nbytes(loc, cache_k_nope, cache_k_rope)
  bytes_written: owned(inputs).sum() * (nope_dim + rope_dim) * kv_buffer.itemsize
cases:
  - {id: deepseek, tokens: 67, pages: 3, dtype: bfloat16, padding: 5, fused: true}
  - {id: one_token, tokens: 1, pages: 2, page_size: 1, dtype: bfloat16}
  - {id: quantised_rows_fill_cache, tokens: 127, pages: 2, dtype: uint8, nope_dim: 528, rope_dim: 128}
  - {id: third_of_three_ranks, tokens: 100, pages: 3, page_size: 16, dtype: float16, nope_dim: 256, rope_dim: 32, ranks: 3, rank: 2, padding: 3, loc_dtype: int32}
  - {id: fp8_ties_and_overflow, tokens: 90, pages: 2, dtype: bfloat16, cast: true, scale: 200, ranks: 2, padding: 4}
  - {id: fp8_subnormals_views, tokens: 33, pages: 1, dtype: bfloat16, cast: true, scale: 0.01, as_views: true}
  - {id: paged_views, tokens: 47, pages: 5, page_size: 16, dtype: uint8, paged: true, padding: 2, as_views: true}
  - {id: far_slots, tokens: 33, pages: 2, dtype: bfloat16, padding: 3, fused: true, loc_dtype: int32, far: true}
  - {id: far_pages, tokens: 33, pages: 3, dtype: bfloat16, paged: true, padding: 3, far: true}
performance:
  - {id: deepseek_v3_prefill, tokens: 16384, pages: 512, dtype: bfloat16}
  - {id: kimi_k2_fp8_prefill, tokens: 8192, pages: 512, dtype: bfloat16, cast: true}
between: {}
ranges:
  tokens: {min: 1, max: 120}
  pages: {min: 2, max: 5}
  rows:
    - {dtype: bfloat16}
    - {dtype: float16, nope_dim: 256, rope_dim: 32}
    - {dtype: uint8, nope_dim: 528, rope_dim: 128}
  storage: [{ranks: 1}, {paged: true}, {ranks: 4, rank: 1}, {ranks: 2}, {cast: true, dtype: bfloat16}]
  padding: {min: 0, max: 4}
  fused: [true, false]
  loc_dtype: [int64, int32]

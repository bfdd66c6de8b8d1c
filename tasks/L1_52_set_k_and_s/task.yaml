schema_version: 1
title: Write keys and scales into the sparse indexer's cache
category: kv_cache
upstream:
  package: sglang
  version: 1.0.1
  path: sglang/kernels/ops/kvcache/dsa_index_k_cache.py
  kernel: _set_k_and_s_triton_kernel
callers:
  - sglang/srt/mem_cache/index_key_cache.py:144
  - sglang/srt/mem_cache/deepseek_v4_memory_pool.py:752
  - sglang/srt/mem_cache/kv/layout/index_key.py:75
semantics: |
  A page holds the keys of all its slots, 128 bytes each, and then their scales, 4 bytes each. For each token `t`, in
  place:

      page, slot = divmod(loc[t], page_size)
      buf[page, 128 * slot : 128 * (slot + 1)] = the bytes of index_k[t]
      start = 128 * page_size + 4 * slot
      buf[page, start : start + 4] = the bytes of index_k_scale[t], little-endian

  Everything else in `buf` keeps its value.
inputs:
  buf: "[pages, page_size * 132] uint8; each page starts at a multiple of 4 bytes"
  loc: "[tokens] int64, not negative; distinct, except that every padding token has slot 0"
  index_k: "[tokens, 128] float8_e4m3fn"
  index_k_scale: "[tokens, 1] or [tokens] float32"
  page_size: int, 64
layouts:
  buf: [0]
  loc: contiguous
  index_k: contiguous
  index_k_scale: contiguous
pool:
  caches: [buf]
  indices: {loc: page_size}
outputs:
  buf: {about: the cache with the new keys and scales, tolerance: exact}
data_movement: true
preconditions:
  - The padding tokens all have the same key and scale, so the order of their writes does not matter. In serving they may differ, and slot 0 may then hold anything.
notes:
  - "Left out: the shuffled page layout for ROCm."
work:
  bytes_read: nbytes(loc, index_k, index_k_scale)
  bytes_written: 132 * distinct(loc)
cases:
  - {id: decode_with_padding, tokens: 59, pages: 9, padding: 5}
  - {id: one_token, tokens: 1, pages: 1}
  - {id: prefill_in_runs, tokens: 200, pages: 7, in_runs: true}
  - {id: full_cache, tokens: 191, pages: 3, padding: 1, flat_scales: true}
  - {id: tiny_scales, tokens: 17, pages: 2, size: 1e-37}
  - {id: views, tokens: 65, pages: 5, padding: 2, as_views: true}
  - {id: far_pages, tokens: 33, pages: 4, far: true}
performance:
  - {id: deepseek_v32_prefill, tokens: 16384, pages: 2048, in_runs: true}
  - {id: glm5_verify, tokens: 2048, pages: 4096}
between: {}
ranges:
  tokens: {min: 1, max: 190}
  pages: {min: 4, max: 12}
  in_runs: [true, false]
  padding: {min: 0, max: 4}
  flat_scales: [true, false]

schema_version: 1
title: Pool, transform and cache an indexer's keys
category: kv_cache
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/models/glm5next/nvidia/ops/kpool_compress.py
  kernel: _kpool_softmax_rotate_write_cache_kernel
  launcher: kpool_compress_and_write_cache
callers: [vllm/models/glm5next/nvidia/sparse_indexer.py:103]
semantics: |
  GLM's sparse attention keeps one indexer key for each pool of tokens. For each row `t` whose `write_mask` is true, in fp32:

      weights = softmax(slot_score[t] + ape, axis=0)      # over the pool, for each of the 128 columns
      x = bfloat16(sum(weights * slot_k[t], axis=0))
      y = bfloat16(H @ x / sqrt(128))                     # H[i, j] = (-1) ** popcount(i & j)
      s = 2 ** ceil(log2(max(max(abs(y)), 1e-4) / 448))

      block, offset = divmod(loc[t], block_size)
      indexer_codes[block, offset] = float8_e4m3fn(y / s)
      indexer_scales[block, offset, 0] = s

  All three casts are to nearest, ties to even, with subnormals. Everything else in the cache keeps its value.

  The two caches are views of one buffer of bytes. A block holds the codes of all its slots, and then their scales.
  Blocks may lie any multiple of 4 bytes apart.
inputs:
  slot_k: "[tokens, pool_size, 128] bfloat16: for each token, the keys of the pool that would end there"
  slot_score: "[tokens, pool_size, 128] bfloat16"
  ape: "[pool_size, 128] float32, a bias for each place in a pool; pool_size is from 2 to 8"
  loc: "[tokens] int64: distinct slots where write_mask is true, and -1 or an unused slot elsewhere"
  write_mask: "[tokens] bool; in serving, about one row in pool_size is true"
  indexer_codes: "[blocks, block_size, 128] float8_e4m3fn, contiguous within a block"
  indexer_scales: "[blocks, block_size, 1] float32, contiguous within a block"
layouts:
  slot_k: contiguous
  slot_score: contiguous
  ape: contiguous
  loc: contiguous
  write_mask: contiguous
  indexer_codes: described
  indexer_scales: described
pool:
  caches: [indexer_codes, indexer_scales]
  indices: {loc: "indexer_codes.shape[1]"}
outputs:
  indexer_codes: {about: the codes with the new pools', tolerance: quantised}
  indexer_scales: {about: the scales with the new pools', tolerance: elementwise}
preconditions:
  - No logarithm lies within 0.01 of an integer before it is rounded up. In serving some do, and there either scale is good.
  - An error of 2e-5 times a column's largest key does not change how its sum rounds to `x`. So any order of fp32 operations gives the same `x`.
notes:
  - Upstream takes the cache as one tensor of bytes. The task takes a view of each field, so that each is compared in its own dtype.
  - Only the written codes count towards the share that may be one step off.
  - Serving always gives a mask, rounds the scales and writes the cache, so the launcher's other options are left out. So are the packed scales of NVIDIA's SM100.
work:
  vector_flops: write_mask.sum() * 128 * (6 * pool_size + 11)
  bytes_read: nbytes(write_mask, ape) + write_mask.sum() * nbytes(slot_k[0], slot_score[0], loc[0])
  bytes_written: write_mask.sum() * INDEX_BYTES
cases:
  - {id: glm_prefill, tokens: 515}
  - {id: one_pool, tokens: 4}
  - {id: every_row, tokens: 127, every: 1, gap: 8448}
  - {id: odd_pools, tokens: 255, pool_size: 3, block_size: 15, gap: 36}
  - {id: long_pools, tokens: 257, pool_size: 8, block_size: 32, scale: 1e4}
  - {id: past_exp_range, tokens: 129, score_scale: 50}
  - {id: around_the_floor, tokens: 131, scale: 4e-5}
  - {id: far_blocks, tokens: 300, far: true}
performance:
  - {id: glm_long_prefill, tokens: 32768}
  - {id: glm_prefill_chunk, tokens: 8192, gap: 8448}
between: {}
ranges:
  tokens: {min: 16, max: 900}
  pool_size: [2, 4, 4]
  blocks: [{block_size: 64, gap: 0}, {block_size: 64, gap: 8448}, {block_size: 32, gap: 0}]
  every: [null, 1]
  scale: [0.01, 1, 100]
  score_scale: [0.5, 1.5, 5]

schema_version: 1
title: Compress groups of tokens into DeepSeek V4's key cache
category: kv_cache
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/models/deepseek_v4/common/ops/fused_compress_quant_cache.py
  kernel: _fused_kv_compress_norm_rope_insert_sparse_attn
callers: [vllm/models/deepseek_v4/compressor.py:569]
semantics: |
  Each group of `R = compress_ratio` positions gives one cached key. Token `t`, at `p = positions[t]`, writes one if
  `(p + 1) % R == 0` and neither `slot_mapping[t]` nor `kv_slot_mapping[t]` is negative. The state of its request at a position `j` is

      row(j) = state_cache[block_table[token_to_req_indices[t], j // state_block], j % state_block]

  The token pools a window of positions, each with 512 values and 512 scores:

      without overlap:  j from p - R + 1 to p:             values = row(j)[0:512],     scores = row(j)[512:1024]
      with overlap:     j from p - 2 * R + 1 to p - R:     values = row(j)[0:512],     scores = row(j)[1024:1536]
                        and j from p - R + 1 to p:         values = row(j)[512:1024],  scores = row(j)[1536:2048]

  Negative positions are left out. Then in fp32, and in place:

      c = sum(softmax(scores, axis=0) * values, axis=0)    # over the window, for each of the 512 columns
      n = c / sqrt(mean(c ** 2) + rms_norm_eps) * rms_norm_weight
      block, offset = divmod(kv_slot_mapping[t], block_size)

      for g in range(7):
          x = bfloat16(n[64 * g : 64 * g + 64])
          e = ceil(log2(max(max(abs(x)), 1e-4) / 448))
          cache_codes[block, offset, 64 * g : 64 * g + 64] = float8_e4m3fn(x / 2 ** e)
          cache_exponents[block, offset, g] = e + 127
      cache_exponents[block, offset, 7] = 0

      cos, sin = cos_sin_cache[p - R + 1, :32], cos_sin_cache[p - R + 1, 32:]
      a, b = n[448::2], n[449::2]
      cache_rope[block, offset, 0::2] = a * cos - b * sin
      cache_rope[block, offset, 1::2] = b * cos + a * sin

  Casts are to nearest, ties to even, with subnormals. Everything else in the cache keeps its value.

  The three caches are views of one buffer of bytes. A block starts with 576 bytes for each of its slots: 448 codes, then the
  64 values of the rotary part. After those come 8 exponents for each slot. Blocks may lie any multiple of 32 bytes apart, and so may those of `state_cache`.
inputs:
  state_cache: "[state_blocks, state_block, width] float32, contiguous within a block: [.., 4, 2048] with overlap, and [.., 8, 1024] without"
  token_to_req_indices: "[tokens] int32, each token's row of block_table"
  positions: "[tokens] int64"
  slot_mapping: "[tokens] int64, each token's own slot in state_cache, or -1 for padding"
  block_table: "[requests, max_blocks] int32; entries that no window needs may be 0"
  rms_norm_weight: "[512] bfloat16"
  rms_norm_eps: float
  cos_sin_cache: "[context, 64] float32"
  kv_slot_mapping: "[tokens] int64, distinct slots of the key cache, or -1"
  cache_codes: "[blocks, block_size, 448] float8_e4m3fn, with 576 bytes from one slot to the next"
  cache_rope: "[blocks, block_size, 64] bfloat16, with 576 bytes from one slot to the next"
  cache_exponents: "[blocks, block_size, 8] uint8, with 8 bytes from one slot to the next"
  compress_ratio: int, 4 or 128
  overlap: bool, true just when compress_ratio is 4
layouts:
  state_cache: described
  token_to_req_indices: contiguous
  positions: contiguous
  slot_mapping: contiguous
  block_table: [0]
  rms_norm_weight: contiguous
  cos_sin_cache: contiguous
  kv_slot_mapping: contiguous
  cache_codes: described
  cache_rope: described
  cache_exponents: described
pool:
  caches: [state_cache, cache_codes, cache_rope, cache_exponents]
  indices: {block_table: 1, slot_mapping: "state_cache.shape[1]", kv_slot_mapping: "cache_codes.shape[1]"}
outputs:
  cache_codes: {about: the codes with the new keys', tolerance: quantised}
  cache_rope: {about: the rotary parts with the new keys', tolerance: elementwise}
  cache_exponents: {about: the biased exponents with the new keys', tolerance: exact}
preconditions:
  - No logarithm lies within 0.01 of an integer before it is rounded up. In serving some do, and there either exponent is good.
notes:
  - Upstream takes the key cache as one tensor of bytes. The task takes a view of each field, so that each is compared in its own dtype.
  - Only the written codes count towards the share that may be one step off.
  - Serving calls this kernel on AMD and Intel GPUs, and a CuTe kernel on NVIDIA's. Its cache of plain fp8 rows, and its removal of NaN on one AMD GPU, are left out.
work:
  vector_flops: 512 * (5 * (window(inputs, closing_tokens(inputs)) >= 0).sum() + 7 * len(closing_tokens(inputs)))
  bytes_read: >-
    nbytes(slot_mapping, positions, rms_norm_weight) + 4096 * (window(inputs, closing_tokens(inputs)) >= 0).sum()
    + distinct(positions[closing_tokens(inputs)]) * nbytes(cos_sin_cache[0])
  bytes_written: len(closing_tokens(inputs)) * V4_BYTES
cases:
  - {id: prefill_by_4, requests: 3, longest: 131, ratio: 4, padding: 3}
  - {id: decode_by_4, requests: 65, longest: 1, ratio: 4, padding: 7, gap: 1152, as_views: true}
  - {id: one_token, requests: 1, longest: 1, ratio: 4}
  - {id: prefill_by_128, requests: 2, longest: 300, shortest: 130, ratio: 128}
  - {id: drafts_by_128, requests: 5, longest: 3, ratio: 128, padding: 2, gap: 96}
  - {id: stray_slots, requests: 3, longest: 70, shortest: 40, ratio: 4, padding: 3, stray_slots: true}
  - {id: past_exp_range, requests: 2, longest: 63, ratio: 4, score_scale: 50, scale: 1e4}
  - {id: around_the_floor, requests: 2, longest: 65, ratio: 4, scale: 2e-3, gain: 4e-5}
  - {id: far_blocks, requests: 3, longest: 33, ratio: 4, padding: 2, far: true}
performance:
  - {id: deepseek_v4_prefill_by_4, requests: 4, longest: 2048, shortest: 2048, ratio: 4, context: 16384}
  - {id: deepseek_v4_prefill_by_128, requests: 4, longest: 4096, shortest: 4096, ratio: 128, context: 16384}
between: {shortest: 1}
ranges:
  requests: {min: 1, max: 5}
  longest: {min: 1, max: 260}
  ratio: [4, 4, 128]
  padding: {min: 0, max: 3}
  gap: [0, 1152]
  scale: [0.01, 1, 100]
  score_scale: [0.5, 1.5, 5]

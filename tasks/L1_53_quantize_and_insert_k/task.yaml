schema_version: 1
title: Quantise keys into DeepSeek V4's paged cache
category: kv_cache
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/models/deepseek_v4/common/ops/cache_utils.py
  kernel: quantize_and_insert_k_kernel
  launcher: quantize_and_insert_k_cache
callers: [vllm/models/deepseek_v4/xpu/xpu_qnorm_rope_kv_fp8_insert.py:159]
semantics: |
  For each token `t` of `slot_mapping` whose slot is not -1, in place and in fp32:

      block, offset = divmod(slot_mapping[t], block_size)
      for g in range(7):
          x = k[t, 64 * g : 64 * g + 64]
          e = ceil(log2(max(max(abs(x)), 1e-4) / 448))
          cache_codes[block, offset, 64 * g : 64 * g + 64] = float8_e4m3fn(x / 2 ** e)
          cache_exponents[block, offset, g] = e + 127
      cache_exponents[block, offset, 7] = 0
      cache_rope[block, offset] = k[t, 448:]

  The cast is to nearest, ties to even, with subnormals. Everything else in the cache keeps its value.

  The three caches are views of one buffer of bytes. A block starts with 576 bytes for each of its tokens: 448 codes, then the
  64 values of the rotary part. After those come 8 exponents for each token. Blocks may lie any multiple of 32 bytes apart.
inputs:
  k: "[rows, 512] bfloat16, with rows >= tokens"
  slot_mapping: "[tokens] int64, distinct slots, or -1 for padding"
  cache_codes: "[blocks, block_size, 448] float8_e4m3fn, with 576 bytes from one token to the next"
  cache_rope: "[blocks, block_size, 64] bfloat16, with 576 bytes from one token to the next"
  cache_exponents: "[blocks, block_size, 8] uint8, with 8 bytes from one token to the next"
layouts:
  k: contiguous
  slot_mapping: contiguous
  cache_codes: described
  cache_rope: described
  cache_exponents: described
pool:
  caches: [cache_codes, cache_rope, cache_exponents]
  indices: {slot_mapping: "cache_codes.shape[1]"}
outputs:
  cache_codes: {about: the codes with the new tokens', tolerance: exact}
  cache_rope: {about: the rotary parts with the new tokens', tolerance: exact}
  cache_exponents: {about: the biased exponents with the new tokens', tolerance: exact}
preconditions:
  - No logarithm lies within 0.01 of an integer before it is rounded up. In serving some do, and there either exponent is good.
notes:
  - Upstream takes the cache as one tensor of bytes. The task takes a view of each field, so that each is compared in its own dtype.
  - Division by a power of two is exact, so the codes must be exact too.
  - Serving calls this kernel on Intel GPUs, and uses native code on others. The fp8 format of some AMD GPUs is left out.
work:
  vector_flops: 3 * 448 * (tokens - padding)
  bytes_read: nbytes(slot_mapping) + (tokens - padding) * nbytes(k[0])
  bytes_written: (tokens - padding) * V4_BYTES
cases:
  - {id: deepseek_v4_window, tokens: 131, padding: 5}
  - {id: one_token, tokens: 1}
  - {id: padded_rows, tokens: 33, padding: 9, unmapped: 7, gap: 1152}
  - {id: small_blocks, tokens: 255, block_size: 6, gap: 96}
  - {id: large_values, tokens: 63, scale: 1e30}
  - {id: around_the_floor, tokens: 65, scale: 4e-5, zero_rows: 3}
  - {id: subnormal_codes, tokens: 31, outlier: 2e4}
  - {id: far_blocks, tokens: 70, padding: 3, far: true}
performance:
  - {id: deepseek_v4_long_prefill, tokens: 16384}
  - {id: deepseek_v4_prefill, tokens: 4096, padding: 3, gap: 1152}
between: {}
ranges:
  tokens: {min: 4, max: 400}
  padding: {min: 0, max: 3}
  unmapped: [0, 5]
  blocks: [{block_size: 64, gap: 0}, {block_size: 64, gap: 1152}, {block_size: 6, gap: 96}]
  scale: [0.01, 1, 100]
  outlier: [1, 30]

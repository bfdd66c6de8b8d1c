schema_version: 1
version: 2
title: Gather and dequantisation from a paged fp8 latent key cache
category: quantization
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/attention/nsa/dequant_k_cache.py
  kernel: _dequantize_k_cache_paged_kernel
  launcher: dequantize_k_cache_paged
callers:
  - sglang/srt/layers/attention/nsa_backend.py:1481
  - sglang/srt/models/deepseek_common/attention_forward_methods/forward_mha.py:479
semantics: |
  A token's row of the cache is 656 bytes, typed as fp8 but holding three fields:

      code  = bytes[0:512]    as 512 float8_e4m3fn
      scale = bytes[512:528]  as 4 float32, one for each 128 codes
      rope  = bytes[528:656]  as 64 bfloat16

  View the cache as `[slots, 656]`. Output token `t` comes from the row `page_table_1_flattened[t]`. The product
  is taken in fp32 and then rounded to nearest, ties to even:

      output[t, 0, c] = bfloat16(float32(code[c]) * scale[c // 128])    # c < 512
      output[t, 0, 512:] = rope
inputs:
  quant_k_cache: "[pages, page_size, 1, 656] or [slots, 1, 656] float8_e4m3fn"
  page_table_1_flattened: "[tokens] int32 or int64: the slot of each token of each request in turn"
layouts:
  quant_k_cache: contiguous
  page_table_1_flattened: contiguous
outputs:
  output: {about: the keys, shape: "len(page_table_1_flattened), 1, 576", dtype: bfloat16, tolerance: exact}
preconditions:
  - Every slot lies in the cache. Slots may repeat, so there may be more tokens than slots.
  - No code is NaN. Subnormal codes occur.
  - The cache is under 2 GiB, since upstream's offsets are int32.
notes:
  - Upstream's `group_size` can only be 128, so it is no input.
work:
  vector_flops: 512 * distinct(page_table_1_flattened)
  bytes_read: 656 * distinct(page_table_1_flattened) + nbytes(page_table_1_flattened)
  bytes_written: nbytes(output)
cases:
  - {id: deepseek_pages, pages: 12, tokens: 255}
  - {id: one_token, pages: 5, tokens: 1}
  - {id: every_code, pages: 300, page_size: null, tokens: 127, every_code: true}
  - {id: shared_prefix, pages: 9, tokens: 575, repeated: 448}
  - {id: large_values, pages: 4, tokens: 130, size: 1e6, index_dtype: int64}
  - {id: tiny_values, pages: 7, page_size: 16, tokens: 33, size: 1e-8, every_code: true}
performance:
  - {id: deepseek_v32_8k_context, pages: 2048, tokens: 8192}
  - {id: deepseek_v32_shared_prefix, pages: 2048, tokens: 49152, repeated: 16384}
between: {}
ranges:
  cache: [{pages: 8, page_size: 64}, {pages: 23, page_size: 64}, {pages: 600, page_size: null}]
  tokens: {min: 1, max: 512}
  repeated: [0, 64, 192]
  index_dtype: [int32, int64]
  size: [0.01, 1, 100]
  every_code: [true, false]

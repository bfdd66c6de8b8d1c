schema_version: 1
version: 2
title: Dequantisation of an fp8 latent key cache
category: quantization
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/attention/nsa/dequant_k_cache.py
  kernel: _dequantize_k_cache_fast_kernel
  launcher: _dequantize_k_cache_fast
not_called: >-
  Only `dequantize_k_cache` leads to it, and the engine uses the paged form of that function instead.
semantics: |
  A token's row of the cache is 656 bytes, typed as fp8 but holding three fields:

      code  = bytes[0:512]    as 512 float8_e4m3fn
      scale = bytes[512:528]  as 4 float32, one for each 128 codes
      rope  = bytes[528:656]  as 64 bfloat16

  Each row becomes 576 values. The product is taken in fp32 and then rounded to nearest, ties to even:

      output[t, c] = bfloat16(float32(code[c]) * scale[c // 128])    # c < 512
      output[t, 512:] = rope
inputs:
  quant_k_cache: "[tokens, 656] float8_e4m3fn"
layouts:
  quant_k_cache: contiguous
outputs:
  output: {about: the keys, shape: "len(quant_k_cache), 576", dtype: bfloat16, tolerance: exact}
preconditions:
  - No code is NaN. Subnormal codes occur.
notes:
  - Upstream's `group_size` can only be 128, so it is no input.
work:
  vector_flops: 512 * tokens
  bytes_read: nbytes(quant_k_cache)
  bytes_written: nbytes(output)
cases:
  - {id: deepseek_page, tokens: 64}
  - {id: one_token, tokens: 1}
  - {id: every_code, tokens: 127, every_code: true}
  - {id: long, tokens: 1023}
  - {id: large_values, tokens: 255, size: 1e6}
  - {id: tiny_values, tokens: 33, size: 1e-8, every_code: true}
performance:
  - {id: deepseek_v32_8k_context, tokens: 8192}
  - {id: deepseek_v32_128k_context, tokens: 131072}
between: {}
ranges:
  tokens: {min: 1, max: 700}
  size: [0.01, 1, 100]
  every_code: [true, false]

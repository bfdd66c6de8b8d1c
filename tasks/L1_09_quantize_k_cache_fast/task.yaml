schema_version: 1
version: 2
title: Quantisation of latent keys into an fp8 cache
category: quantization
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/attention/nsa/quant_k_cache.py
  kernel: _quantize_k_cache_fast_kernel
  launcher: _quantize_k_cache_fast
callers: [sglang/srt/mem_cache/memory_pool.py:1773, sglang/srt/layers/attention/nsa_backend.py:1815]
semantics: |
  Split each token's 512 latent values into four groups of 128. For each group `x`, in fp32:

      output_nope_s = max(abs(x)) / 448
      output_nope_q = float8_e4m3fn(clamp(x / output_nope_s, -448, 448))  # to nearest, ties to even, with subnormals

  Copy `k_rope` to `output_rope`. The three outputs are views of one buffer with a row of 656 bytes for each token.
  Or that buffer has rows of 528 bytes, and `output_rope` is a contiguous tensor of its own.
inputs:
  k_nope: "[tokens, 512] bfloat16"
  k_rope: "[tokens, 64] bfloat16"
  output_nope_q: "[tokens, 512] float8_e4m3fn: bytes 0 to 511 of each row of the buffer"
  output_nope_s: "[tokens, 4] float32: bytes 512 to 527"
  output_rope: "[tokens, 64] bfloat16: bytes 528 to 655, or a tensor of its own"
layouts:
  k_nope: [0]
  k_rope: [0]
  output_nope_q: described
  output_nope_s: described
  output_rope: described
outputs:
  output_nope_q: {about: the fp8 codes, tolerance: quantised}
  output_nope_s: {about: each group's scale, tolerance: elementwise}
  output_rope: {about: the rotary part as it was, tolerance: exact, copy_of: k_rope}
preconditions:
  - >-
    No group is all zeros. Upstream puts no floor under the scale, so its codes for such a group depend on the device.
    Serving passes zeros for unused slots of a cache, and never reads their codes.
notes:
  - >-
    Upstream's two launchers allocate the buffers, cut these three views and return the buffers. The task takes
    the views, as the kernel does, since the bytes of a scale cannot be compared as if they were codes.
  - Upstream multiplies by the scale's reciprocal, which moves a few codes by one step.
work:
  vector_flops: 4 * k_nope.numel()
  bytes_read: nbytes(k_nope, k_rope)
  bytes_written: nbytes(output_nope_q, output_nope_s, output_rope)
cases:
  - {id: deepseek_page, tokens: 64}
  - {id: one_token, tokens: 1}
  - {id: separate_parts, tokens: 127, fused: false}
  - {id: long, tokens: 1023}
  - {id: large_values, tokens: 255, scale: 1e6}
  - {id: tiny_values, tokens: 33, scale: 1e-12, fused: false}
  - {id: subnormal_codes, tokens: 31, outlier: 2e4}
  - {id: two_buffers, tokens: 65, fused: false, packed: false}
  - {id: views, tokens: 33, packed: false, as_views: true}
  - {id: inexact_reciprocal, tokens: 17, peak: 6.96875}
performance:
  - {id: deepseek_v32_prefill, tokens: 16384}
  - {id: deepseek_v32_decode, tokens: 256, fused: false}
between: {}
ranges:
  tokens: {min: 1, max: 600}
  fused: [true, false]
  scale: [0.01, 1, 100]
  outlier: [1, 30]
  packed: [true, false]

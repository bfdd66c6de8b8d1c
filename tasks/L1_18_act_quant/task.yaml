schema_version: 1
version: 2
title: Block-wise fp8 quantisation of activations
category: quantization
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/attention/nsa/triton_kernel.py
  kernel: _act_quant_kernel
  launcher: act_quant
callers:
  - sglang/srt/layers/attention/nsa/nsa_indexer.py:1215
  - sglang/srt/layers/attention/nsa/nsa_indexer.py:1093
  - sglang/srt/layers/attention/dsv4/compressor.py:166
semantics: |
  Split the last axis into groups of `block_size`. For each group, in fp32:

      s = max(max(abs(x)), 1e-4) * (1 / 448)
      s = 2 ** ceil(log2(s))                      # only when scale_fmt is not None
      y = float8_e4m3fn(clamp(x / s, -448, 448))  # to nearest, ties to even, with subnormals
inputs:
  x: "[..., hidden], with two or three axes"
  block_size: int, a power of two
  scale_fmt: None, or "ue8m0" for scales that are powers of two
layouts:
  x: contiguous
outputs:
  y: {about: the fp8 codes, shape: x.shape, dtype: float8_e4m3fn, tolerance: quantised}
  s:
    about: each group's scale
    shape: "*x.shape[:-1], x.shape[-1] // block_size"
    dtype: float32
    tolerance: elementwise
preconditions:
  - "`block_size` divides `hidden`."
notes:
  - With `scale_fmt`, a group is not compared if log2(s) lies within 1e-4 of an integer before it is rounded up.
metamorphic:
  - {permute: {x: 0, y: 0, s: 0}}
work:
  vector_flops: 4 * x.numel()
  bytes_read: nbytes(x)
  bytes_written: nbytes(y, s)
cases:
  - {id: deepseek_hidden, rows: 33, hidden: 7168, dtype: bfloat16}
  - {id: indexer_heads, rows: 5, heads: 64, hidden: 128, dtype: bfloat16, scale_fmt: ue8m0}
  - {id: one_row, rows: 1, hidden: 2048, dtype: bfloat16}
  - {id: small_groups, rows: 127, hidden: 192, dtype: float16, block_size: 64}
  - {id: large_values, rows: 255, hidden: 256, dtype: float32, scale: 3e4, scale_fmt: ue8m0}
  - {id: below_the_floor, rows: 31, hidden: 512, dtype: bfloat16, scale: 3e-5}
  - {id: subnormal_codes, rows: 31, hidden: 512, dtype: bfloat16, outlier: 2e4}
  - {id: indexer_keys_with_padding, rows: 37, hidden: 128, dtype: bfloat16, scale_fmt: ue8m0, blank_rows: 5}
performance:
  - {id: deepseek_v3_prefill, rows: 4096, hidden: 7168, dtype: bfloat16}
  - {id: deepseek_v32_indexer, rows: 2048, heads: 64, hidden: 128, dtype: bfloat16, scale_fmt: ue8m0}
between: {}
ranges:
  rows: {min: 1, max: 160}
  hidden: {min: 128, max: 4096, step: 128}
  dtype: [bfloat16, float16, float32]
  block_size: [64, 128]
  scale_fmt: [null, ue8m0]
  scale: [0.01, 1, 100]

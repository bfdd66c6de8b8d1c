schema_version: 1
version: 2
title: Two RMS normalisations around a residual sum
category: normalization
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/elementwise.py
  kernel: fused_dual_residual_rmsnorm_kernel
  launcher: fused_dual_residual_rmsnorm
callers: [sglang/srt/models/grok.py:572, sglang/srt/models/grok.py:599, sglang/srt/models/grok.py:686]
semantics: |
  Normalise a block's result, add it to the residual stream, and normalise that for the next block. With
  `norm(v) = v / sqrt(mean(v ** 2) + eps)` over each row, in fp32:

      mid = residual + norm(x) * weight1
      output = norm(mid) * weight2
inputs:
  x: "[rows, hidden]"
  residual: "[rows, hidden], in the dtype of x"
  weight1: "[hidden], in the dtype of x"
  weight2: "[hidden], in the dtype of x"
  eps: float, added to both mean squares
layouts:
  x: contiguous
  residual: contiguous
  weight1: contiguous
  weight2: contiguous
outputs:
  output: {about: the next block's input, shape: x.shape, dtype: x.dtype, tolerance: reduction}
  mid: {about: the new residual stream, shape: x.shape, dtype: x.dtype, tolerance: reduction}
notes:
  - Upstream rounds `norm(x) * weight1` to the dtype of `x` before it adds, and normalises the rounded `mid`. A port need not.
  - >-
    Upstream's `autotune` option is left out. Serving does not set it, and it may choose a block narrower than
    the row, which leaves the rest of the row out.
metamorphic:
  - {permute: {x: 0, residual: 0, output: 0, mid: 0}}
  - {scale: [weight2, output]}
work:
  vector_flops: 9 * x.numel()
  bytes_read: nbytes(x, residual, weight1, weight2)
  bytes_written: nbytes(output, mid)
cases:
  - {id: grok1_prefill, rows: 33, hidden: 6144, dtype: bfloat16}
  - {id: grok2_decode, rows: 1, hidden: 8192, dtype: bfloat16}
  - {id: narrow, rows: 255, hidden: 127, dtype: float16}
  - {id: odd_width, rows: 127, hidden: 1023, dtype: float32}
  - {id: few_columns, rows: 1023, hidden: 17, dtype: float32}
  - {id: large_values, rows: 7, hidden: 5120, dtype: float16, scale: 1000, stream: 500, gain: 300}
  - {id: tiny_values, rows: 7, hidden: 2049, dtype: bfloat16, scale: 1e-3, stream: 1e-3, gain: 1e-3, eps: 1e-6}
performance:
  - {id: grok1_long_prefill, rows: 4096, hidden: 6144, dtype: bfloat16}
  - {id: grok2_batch_decode, rows: 256, hidden: 8192, dtype: bfloat16}
between: {}
ranges:
  rows: {min: 1, max: 96}
  hidden: {min: 128, max: 8192}
  dtype: [bfloat16, float16, float32]
  scale: [3e-3, 3, 300]
  stream: [0.3, 1, 5]
  eps: [1e-6, 1e-5]

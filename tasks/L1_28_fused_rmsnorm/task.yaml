schema_version: 1
version: 2
title: RMS normalisation, a whole row at a time
category: normalization
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/elementwise.py
  kernel: fused_rmsnorm_kernel
  launcher: fused_rmsnorm
callers: [sglang/srt/models/grok.py:582]
semantics: |
  Divide each row by its root mean square, then weight each column:

      output[r, c] = x[r, c] / sqrt(mean(x[r, :] ** 2) + eps) * weight[c]

  Compute in fp32: squares of large fp16 activations overflow.
inputs:
  x: "[rows, hidden]"
  weight: "[hidden], in the dtype of x or in float32"
  eps: float, added to the mean square
layouts:
  x: contiguous
  weight: contiguous
outputs:
  output: {about: the normalised rows, shape: x.shape, dtype: x.dtype, tolerance: elementwise}
preconditions:
  - Every tensor has fewer than 2^31 elements.
notes:
  - Upstream's options `inplace`, which serving never sets, and `autotune`, which it ignores, are left out.
metamorphic:
  - {permute: {x: 0, output: 0}}
  - {scale: [weight, output]}
work:
  vector_flops: 4 * x.numel()
  bytes_read: nbytes(x, weight)
  bytes_written: nbytes(output)
cases:
  - {id: grok1_prefill, rows: 33, hidden: 6144, dtype: bfloat16}
  - {id: grok2_decode, rows: 1, hidden: 8192, dtype: bfloat16, weight_dtype: float32}
  - {id: narrow, rows: 255, hidden: 127, dtype: float16}
  - {id: one_column, rows: 3, hidden: 1, dtype: float32}
  - {id: odd_width, rows: 127, hidden: 1023, dtype: float32}
  - {id: large_values, rows: 7, hidden: 5120, dtype: float16, scale: 1000}
  - {id: tiny_values, rows: 7, hidden: 2049, dtype: bfloat16, scale: 1e-3, eps: 1e-6}
performance:
  - {id: grok1_long_prefill, rows: 4096, hidden: 6144, dtype: bfloat16}
  - {id: grok2_batch_decode, rows: 256, hidden: 8192, dtype: bfloat16}
between: {}
ranges:
  rows: {min: 1, max: 128}
  hidden: {min: 1, max: 8192}
  dtype: [bfloat16, float16, float32]
  weight_dtype: [null, float32]
  scale: [1e-3, 1, 300]
  eps: [1e-6, 1e-5]

schema_version: 1
version: 2
title: Per-head normalisation with an output gate, in place
category: normalization
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fla/ops/kda.py
  kernel: layer_norm_gated_fwd_kernel
  launcher: layer_norm_gated_fwd
callers: [vllm/model_executor/layers/fla/ops/kda.py:419, vllm/model_executor/layers/kda.py:282]
semantics: |
  For each row, in fp32:

      u = x + residual
      residual_out = u                    # the norm takes u before it is rounded to residual_dtype
      mean = 0 if is_rms_norm else mean(u)
      rstd = 1 / sqrt(mean((u - mean) ** 2) + eps)
      gate = sigmoid(g) if activation == "sigmoid" else g * sigmoid(g)
      x = ((u - mean) * rstd * weight + bias) * gate
inputs:
  x: "[rows, hidden]; a row is one head of one token"
  g: "[rows, hidden], in the dtype of x"
  weight: "[hidden], or None for ones"
  bias: "[hidden], or None for zeros"
  activation: '"sigmoid", or "swish" or "silu", which are the same'
  eps: float, added to the variance
  residual: "[rows, hidden] in residual_dtype, or None for zeros"
  residual_dtype: the dtype of residual_out, or None when that is not wanted
  is_rms_norm: bool
layouts:
  x: contiguous
  g: contiguous
  weight: contiguous
  bias: contiguous
  residual: contiguous
outputs:
  x: {about: the normalised and gated rows, tolerance: elementwise}
  mean: {about: each row's mean, shape: "x.shape[:1]", dtype: float32, tolerance: elementwise, when: not is_rms_norm}
  rstd: {about: each row's reciprocal deviation, shape: "x.shape[:1]", dtype: float32, tolerance: elementwise}
  residual_out:
    about: the sum before it is normalised
    shape: x.shape
    dtype: residual_dtype
    tolerance: elementwise
    when: residual_dtype is not None
preconditions:
  - "`hidden` is at most 512. Upstream gives wider rows to another kernel."
  - "`residual_dtype` is set whenever `residual` is. Without a residual it is None or differs from the dtype of `x`."
notes:
  - Upstream's `out_dtype`, which asks for a new tensor in place of `x`, is left out. Serving never sets it.
  - >-
    Upstream loads the lanes past the end of a row without a fill value, and counts on their being zero when it
    takes the mean. A port should fill them.
work:
  vector_flops: >-
    (7 + 2 * (not is_rms_norm) + has_weight + has_bias + has_residual + (activation != "sigmoid")) * x.numel()
  bytes_read: nbytes(x, g, weight, bias, residual)
  bytes_written: nbytes(x, mean, rstd, residual_out)
cases:
  - {id: kimi_linear_heads, rows: 1023, hidden: 128, dtype: bfloat16}
  - {id: one_row, rows: 1, hidden: 512, dtype: bfloat16, activation: swish}
  - {id: layer_norm, rows: 127, hidden: 63, dtype: float32, activation: silu, is_rms_norm: false, has_bias: true, has_residual: true}
  - {id: fp32_stream, rows: 33, hidden: 255, dtype: bfloat16, has_weight: false, residual_dtype: float32}
  - {id: large_values, rows: 255, hidden: 96, dtype: float16, activation: swish, has_residual: true, scale: 1000}
  - {id: tiny_values, rows: 64, hidden: 128, dtype: bfloat16, is_rms_norm: false, scale: 1e-3, eps: 1e-6}
  - {id: kimi_linear_batch, rows: 4128, hidden: 128, dtype: bfloat16}
  - {id: fp32_sigmoid, rows: 33, hidden: 128, dtype: float32}
performance:
  - {id: kimi_linear_prefill, rows: 131072, hidden: 128, dtype: bfloat16}
  - {id: kimi_linear_decode, rows: 8192, hidden: 128, dtype: bfloat16}
between: {}
ranges:
  rows: {min: 1, max: 500}
  hidden: {min: 32, max: 512}
  dtype: [bfloat16, float16, float32]
  activation: [sigmoid, swish]
  is_rms_norm: [true, false]
  has_weight: [true, true, false]
  has_bias: [true, false]
  stream: [{has_residual: false}, {has_residual: true}, {has_residual: true, residual_dtype: float32}]
  scale: [3e-3, 1, 100]

schema_version: 1
version: 2
title: Gates of the gated delta rule
category: ssm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/models/qwen3_next.py
  kernel: fused_gdn_gating_kernel
  launcher: fused_gdn_gating
callers: [vllm/model_executor/models/qwen3_next.py:604]
semantics: |
  For each token and head, in fp32:

      x = a + dt_bias
      softplus = log(1 + exp(beta * x)) / beta  if beta * x <= threshold  else x
      g = -exp(A_log) * softplus
      beta_output = 1 / (1 + exp(-b))
inputs:
  A_log: "[heads], fp32, bf16 or fp16"
  a: "[tokens, heads], bf16, fp16 or fp32"
  b: as a
  dt_bias: "[heads], of a's dtype"
  beta: float, a power of two
  threshold: float
layouts:
  A_log: contiguous
  a: contiguous
  b: contiguous
  dt_bias: contiguous
outputs:
  g: {about: the log decays, shape: "1, *a.shape", dtype: float32, tolerance: elementwise}
  beta_output: {about: the write strengths, shape: "1, *b.shape", dtype: b.dtype, tolerance: elementwise}
notes:
  - "`beta * x` can exceed 88, where `exp` overflows in fp32."
  - Upstream's `log(1 + exp(x))` is 0 below about -17, where the true value is tiny but not 0. The oracle has the true
    value, and the limit, which follows the token's other heads, admits both.
work:
  vector_flops: 9 * a.numel()
  bytes_read: nbytes(A_log, a, b, dt_bias)
  bytes_written: nbytes(g, beta_output)
cases:
  - {id: qwen3_next, tokens: 127, heads: 32, dtype: bfloat16}
  - {id: one_token, tokens: 1, heads: 8, dtype: bfloat16, log_dtype: bfloat16}
  - {id: few_heads, tokens: 1023, heads: 4, dtype: float16}
  - {id: large_values, tokens: 63, heads: 67, dtype: bfloat16, scale: 40}
  - {id: tiny_values, tokens: 31, heads: 12, dtype: float32, scale: 0.001, beta: 0.5}
  - {id: low_threshold, tokens: 255, heads: 36, dtype: bfloat16, beta: 2.0, threshold: 1.0}
performance:
  - {id: qwen3_next_prefill, tokens: 8192, heads: 32, dtype: bfloat16}
  - {id: qwen3_next_decode, tokens: 256, heads: 32, dtype: bfloat16}
  - {id: qwen3_next_long_prefill, tokens: 16384, heads: 32, dtype: bfloat16, log_dtype: bfloat16}
between: {}
ranges:
  tokens: {min: 1, max: 300}
  heads: {min: 4, max: 64}
  dtype: [bfloat16, float16, float32]
  beta: [1.0, 0.5]
  log_dtype: [float32, bfloat16]

schema_version: 1
title: Prepare a gated delta net's prefill after its convolution
category: ssm
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/third_party/flash_linear_attention/ops/fused_gdn_prefill_post_conv.py
  kernel: _fused_post_conv_kernel
  launcher: fused_post_conv_prep
callers: [vllm/model_executor/layers/mamba/gdn/qwen_gdn_linear_attn.py:2655]
semantics: |
  Let H, K and V be `num_k_heads`, `head_k_dim` and `head_v_dim`, and HV the length of `A_log`. A row of `conv_output`
  holds a token's H queries, then its H keys, then its HV values. For each token and head, in fp32:

      q = query / sqrt(sum(query * query) + 1e-6)
      k = key / sqrt(sum(key * key) + 1e-6)
      v = value
      g = -exp(A_log) * log(1 + exp(a + dt_bias))
      g = exp(g)                                      # only when output_g_exp
      beta = beta_scale / (1 + exp(-b))
inputs:
  conv_output: "[tokens, 2 * H * K + HV * V], bf16, fp16 or fp32"
  a: "[tokens, HV], of the same dtype; a and b can be the halves of one projection"
  b: as a
  A_log: "[HV], fp32 or of a's dtype"
  dt_bias: "[HV], of a's dtype"
  num_k_heads: int
  head_k_dim: int, up to 256
  head_v_dim: int, up to 256
  output_g_exp: bool
  beta_scale: float, 1 or 2
layouts: {conv_output: contiguous, a: [0], b: [0], A_log: contiguous, dt_bias: contiguous}
outputs:
  q: {about: the unit queries, shape: "len(a), num_k_heads, head_k_dim", dtype: conv_output.dtype, tolerance: elementwise}
  k: {about: the unit keys, shape: "len(a), num_k_heads, head_k_dim", dtype: conv_output.dtype, tolerance: elementwise}
  v: {about: the values, shape: "*a.shape, head_v_dim", dtype: conv_output.dtype, tolerance: exact}
  g: {about: the decays or their logarithms, shape: a.shape, dtype: float32, tolerance: elementwise}
  beta: {about: the write strengths, shape: a.shape, dtype: float32, tolerance: elementwise}
preconditions:
  - There is at least one token, and `tokens` times a row's stride is below `2 ** 31`.
notes:
  - "`a + dt_bias` can exceed 88, where `exp` overflows in fp32. Above 20, `log(1 + exp(x))` equals x in fp32."
  - Upstream's `log(1 + exp(x))` is 0 below about -17, where the true value is tiny but not 0. The oracle has the true
    value, and the limit, which follows the token's other heads, admits both.
  - "Left out: `apply_l2norm=False`, which serving never passes."
work:
  vector_flops: 3 * (q.numel() + k.numel()) + 9 * a.numel()
  bytes_read: nbytes(conv_output, a, b, A_log, dt_bias)
  bytes_written: nbytes(q, k, v, g, beta)
cases:
  - {id: qwen3_5_35b, tokens: 49, key_heads: 16, heads: 32, key_dim: 128, value_dim: 128, dtype: bfloat16}
  - {id: one_token, tokens: 1, key_heads: 4, heads: 12, key_dim: 128, value_dim: 128, dtype: bfloat16, fused: false}
  - {id: decays_for_flashinfer, tokens: 64, key_heads: 4, heads: 12, key_dim: 128, value_dim: 128, dtype: bfloat16, output_g_exp: true}
  - {id: olmo_hybrid, tokens: 31, key_heads: 15, heads: 15, key_dim: 96, value_dim: 192, dtype: bfloat16, log_dtype: bfloat16, beta_scale: 2.0}
  - {id: large_values, tokens: 35, key_heads: 17, heads: 51, key_dim: 40, value_dim: 24, dtype: float16, norm: 5000, gate_scale: 50}
  - {id: long_near_eps, tokens: 1023, key_heads: 2, heads: 6, key_dim: 72, value_dim: 44, dtype: float32, norm: 0.001, fused: false}
  - {id: views, tokens: 47, key_heads: 4, heads: 12, key_dim: 128, value_dim: 128, dtype: bfloat16, as_views: true}
performance:
  - {id: qwen3_5_35b_prefill, tokens: 2048, key_heads: 16, heads: 32, key_dim: 128, value_dim: 128, dtype: bfloat16}
  - {id: qwen3_5_397b_tp8_prefill, tokens: 8192, key_heads: 2, heads: 8, key_dim: 128, value_dim: 128, dtype: bfloat16}
between: {}
ranges:
  tokens: {min: 1, max: 200}
  grouping: [{key_heads: 4, heads: 4}, {key_heads: 4, heads: 8}, {key_heads: 2, heads: 6}, {key_heads: 1, heads: 4}]
  key_dim: [64, 96, 128]
  value_dim: [64, 128, 192]
  dtype: [bfloat16, float16]
  fused: [true, false]
  output_g_exp: [false, true]
  beta_scale: [1.0, 2.0]

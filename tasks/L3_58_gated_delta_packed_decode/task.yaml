schema_version: 1
title: Decode step of the gated delta rule, from a packed projection
category: ssm
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/third_party/flash_linear_attention/ops/fused_recurrent.py
  kernel: fused_recurrent_gated_delta_rule_packed_decode_kernel
  launcher: fused_recurrent_gated_delta_rule_packed_decode
callers: [vllm/model_executor/layers/mamba/gdn/qwen_gdn_linear_attn.py:3341]
semantics: |
  Each of the B sequences has one token. Its row of `mixed_qkv` holds H queries of K values, then H keys of K values,
  then HV values of V. Value head `m` uses the query and key head `m // (HV // H)`.
  For sequence `n` and value head `m`, with the [V, K] state `S = initial_state[ssm_state_indices[n], m]`, in fp32:

      q, k = (x / sqrt(sum(x * x) + 1e-6) for x in (q, k))
      g = -exp(A_log[m]) * log(1 + exp(a[n, m] + dt_bias[m]))
      beta = 1 / (1 + exp(-b[n, m]))
      S = exp(g) * S
      S = S + outer(beta * (v - S @ k), k)
      output[n, 0, m] = scale * S @ q

  The new `S` goes back to its place. A sequence whose slot is 0 is padding: its output is 0, and no state changes.
inputs:
  mixed_qkv: "[B, 2 * H * K + HV * V], bf16, fp16 or fp32"
  a: "[B, HV], of the same dtype; a and b can be the halves of one projection"
  b: as a
  A_log: "[HV], fp32 or of a's dtype"
  dt_bias: "[HV], of a's dtype"
  scale: float
  initial_state: "[slots, HV, V, K], fp32, bf16 or fp16"
  ssm_state_indices: "[B] int32, each sequence's own slot, or 0 for padding"
layouts:
  mixed_qkv: [0]
  a: [0]
  b: [0]
  A_log: contiguous
  dt_bias: contiguous
  initial_state: [0]
  ssm_state_indices: [0]
pool: {caches: [initial_state], indices: {ssm_state_indices: 1}, reserved: 1}
outputs:
  output:
    about: each token's attention output
    shape: len(mixed_qkv), 1, *initial_state.shape[1:3]
    dtype: mixed_qkv.dtype
    tolerance: elementwise
  initial_state: {about: each sequence's new state in its slot; other slots keep their bits, tolerance: elementwise}
preconditions:
  - "`H` divides `HV`, and K is at most 256."
notes:
  - Upstream takes the output buffer as its argument `out`. A port allocates it.
  - "`a + dt_bias` can exceed 88, where `exp` overflows in fp32. Above 20, `log(1 + exp(x))` equals x in fp32."
  - "`B * HV` can exceed 65535."
  - "Left out, since serving passes neither: `use_qk_l2norm_in_kernel=False`, and negative slots."
work:
  vector_flops: 7 * live * heads * key_dim * value_dim
  bytes_read: live * nbytes(mixed_qkv[0], a[0], b[0], initial_state[0]) + nbytes(A_log, dt_bias, ssm_state_indices)
  bytes_written: nbytes(output) + live * nbytes(initial_state[0])
cases:
  - {id: qwen3_5_35b, live: 3, padding: 1, key_heads: 16, heads: 32, key_dim: 128, value_dim: 128, dtype: bfloat16}
  - {id: one_token_bf16_state, live: 1, key_heads: 2, heads: 6, key_dim: 128, value_dim: 128, dtype: bfloat16, state_dtype: bfloat16, log_dtype: bfloat16}
  - {id: ragged_near_eps, live: 5, padding: 2, key_heads: 3, heads: 3, key_dim: 72, value_dim: 44, dtype: float32, norm: 0.001}
  - {id: large_values, live: 19, key_heads: 2, heads: 6, key_dim: 96, value_dim: 20, dtype: float16, norm: 5000, gate_scale: 50}
  - {id: fp16_state, live: 7, padding: 1, key_heads: 1, heads: 4, key_dim: 64, value_dim: 192, dtype: float16, state_dtype: float16}
  - {id: over_65535_heads, live: 40, padding: 985, key_heads: 16, heads: 64, key_dim: 16, value_dim: 8, dtype: bfloat16}
  - {id: views, live: 4, padding: 2, key_heads: 2, heads: 6, key_dim: 128, value_dim: 128, dtype: bfloat16, as_views: true}
  - {id: far_slots, live: 3, padding: 1, key_heads: 2, heads: 6, key_dim: 128, value_dim: 128, dtype: bfloat16, far: true}
performance:
  - {id: qwen3_5_35b_decode, live: 32, key_heads: 16, heads: 32, key_dim: 128, value_dim: 128, dtype: bfloat16}
  - {id: qwen3_5_397b_tp8_decode, live: 250, padding: 6, key_heads: 2, heads: 8, key_dim: 128, value_dim: 128, dtype: bfloat16, state_dtype: bfloat16}
between: {}
ranges:
  live: {min: 1, max: 12}
  padding: [0, 1, 3]
  grouping: [{key_heads: 2, heads: 2}, {key_heads: 2, heads: 4}, {key_heads: 2, heads: 6}, {key_heads: 1, heads: 4}]
  key_dim: [64, 96, 128]
  value_dim: [36, 64, 128]
  dtype: [bfloat16, float16]
  state_dtype: [float32, bfloat16]

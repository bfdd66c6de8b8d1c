schema_version: 1
title: Decode step of Kimi delta attention, from a packed projection
category: ssm
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/models/kimi_k3/nvidia/ops/third_party/kda/fused_recurrent.py
  kernel: fused_recurrent_kda_packed_decode_kernel
callers: [vllm/models/kimi_k3/nvidia/kda.py:1585, vllm/model_executor/layers/mamba/gdn/kimi_gdn_linear_attn.py:663]
semantics: |
  Each of the B sequences has one token. Its row of `mixed_qkv` holds H queries of K values, then H keys of K values,
  then H values of V. For sequence `n` and head `h`, with the [V, K] state `S = state[state_indices[n], h]`, in fp32:

      q, k = (x / sqrt(sum(x * x) + 1e-6) for x in (q, k))
      x = raw_g[0, n, h] + dt_bias[h * K : (h + 1) * K]
      g = -exp(A_log[h]) * log(1 + exp(x))                 # when lower_bound is None
      g = lower_bound / (1 + exp(-exp(A_log[h]) * x))      # otherwise
      beta = 1 / (1 + exp(-raw_beta[0, n, h]))
      S = S * exp(g)                                       # g runs along the K axis
      S = S + outer(beta * (v - S @ k), k)
      output[0, n, h] = scale * S @ q

  The new `S` goes back to its place. A sequence whose slot is 0 is padding: its output is 0, and no state changes.
inputs:
  mixed_qkv: "[B, 2 * H * K + H * V], bf16, fp16 or fp32"
  raw_g: "[1, B, H, K], of the same dtype"
  raw_beta: "[1, B, H], of the same dtype"
  A_log: "[H] fp32"
  dt_bias: "[H * K] fp32"
  state: "[slots, H, V, K], fp32 or bf16"
  state_indices: "[B] int32, each sequence's own slot, or 0 for padding"
  lower_bound: a float below 0 and at least -5, or None
  scale: float
layouts:
  mixed_qkv: contiguous
  raw_g: contiguous
  raw_beta: [1]
  A_log: contiguous
  dt_bias: contiguous
  state: [0]
  state_indices: [0]
pool: {caches: [state], indices: {state_indices: 1}, reserved: 1}
outputs:
  output: {about: each token's attention output, shape: "*raw_beta.shape, state.shape[2]", dtype: mixed_qkv.dtype, tolerance: elementwise}
  state: {about: each sequence's new state in its slot; other slots keep their bits, tolerance: elementwise}
preconditions:
  - K is at most 256, and `B * H` at most 65535.
notes:
  - The launcher `fused_recurrent_kda_packed_decode` calls the pool `initial_state`, and can take the output buffer as
    its argument `out`. A port allocates it.
  - "`x` can exceed 88, where `exp` overflows in fp32. Above 20, `log(1 + exp(x))` equals x in fp32."
  - "Left out: NVIDIA's programmatic dependent launch, and negative slots, which serving never passes."
work:
  vector_flops: 7 * live * heads * key_dim * value_dim
  bytes_read: live * nbytes(mixed_qkv[0], raw_g[0, 0], raw_beta[0, 0], state[0]) + nbytes(A_log, dt_bias, state_indices)
  bytes_written: nbytes(output) + live * nbytes(state[0])
cases:
  - {id: kimi_k3_tp8, live: 5, padding: 3, heads: 12, key_dim: 128, value_dim: 128, dtype: bfloat16, lower_bound: -5.0}
  - {id: kimi_linear_one_token, live: 1, heads: 32, key_dim: 128, value_dim: 128, dtype: bfloat16, lower_bound: null, state_dtype: bfloat16}
  - {id: ragged_near_eps, live: 5, padding: 2, heads: 3, key_dim: 72, value_dim: 44, dtype: float32, lower_bound: null, norm: 0.001}
  - {id: ragged_mild_bound, live: 21, padding: 1, heads: 3, key_dim: 72, value_dim: 44, dtype: float32, lower_bound: -0.7}
  - {id: large_softplus, live: 7, heads: 5, key_dim: 96, value_dim: 20, dtype: float16, lower_bound: null, norm: 5000, gate_scale: 50}
  - {id: large_bounded, live: 7, heads: 5, key_dim: 96, value_dim: 20, dtype: float16, lower_bound: -5.0, gate_scale: 50}
  - {id: views, live: 3, padding: 1, heads: 12, key_dim: 128, value_dim: 128, dtype: bfloat16, lower_bound: -5.0, as_views: true}
  - {id: far_slots, live: 3, padding: 1, heads: 12, key_dim: 128, value_dim: 128, dtype: bfloat16, lower_bound: -5.0, far: true}
performance:
  - {id: kimi_k3_tp8_decode, live: 94, padding: 2, heads: 12, key_dim: 128, value_dim: 128, dtype: bfloat16, lower_bound: -5.0}
  - {id: kimi_linear_decode, live: 16, heads: 32, key_dim: 128, value_dim: 128, dtype: bfloat16, lower_bound: null}
between: {}
ranges:
  live: {min: 1, max: 12}
  padding: [0, 1, 3]
  heads: [1, 2, 3, 6]
  key_dim: [64, 96, 128]
  value_dim: [36, 64, 128]
  dtype: [bfloat16, float16]
  state_dtype: [float32, bfloat16]
  lower_bound: [null, -5.0, -2.5]

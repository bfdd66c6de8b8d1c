schema_version: 1
version: 2
title: Recurrent gated delta rule with its gates fused
category: ssm
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/attention/fla/fused_sigmoid_gating_recurrent.py
  kernel: fused_sigmoid_gating_delta_rule_update_kernel
  launcher: fused_sigmoid_gating_delta_rule_update
callers:
  - sglang/srt/layers/attention/linear/kernels/gdn_triton.py:175
  - sglang/srt/layers/attention/linear/kernels/kda_triton.py:35
semantics: |
  The N sequences are the B rows or, with `cu_seqlens`, the spans `cu_seqlens[n]:cu_seqlens[n + 1]` of the one row.
  Value head `m` uses the query and key head `m // (HV // H)`. For sequence `n`, let `slot = initial_state_indices[n]`
  and `row = intermediate_state_indices[n]`, or -1 without a buffer. For each value head, the state `S` of [V, K]
  starts from `initial_state_source[slot]`, or from zeros if slot < 0. Then for its tokens t = 0, 1, ..., in fp32:

      S = intermediate_states_buffer[row, retrieve_parent_token[n, t]]      # only with parents, t > 0 and row >= 0
      x = a + dt_bias                                           # one value a head, or K values when is_kda
      x = log(1 + exp(softplus_beta * x)) / softplus_beta       # only where softplus_beta * x <= softplus_threshold
      g, beta = -exp(A_log) * x, 1 / (1 + exp(-b))
      q, k = (x / sqrt(sum(x * x) + 1e-6) for x in (q, k))      # only when use_qk_l2norm_in_kernel
      S = exp(g) * S                                            # when is_kda, g runs along the K axis
      S = S + outer(beta * (v - S @ k), k)
      output = scale * S @ q
      intermediate_states_buffer[row, t] = S                    # only when row >= 0

  At the end `initial_state_source[slot] = S`, unless slot < 0 or `disable_state_update`.

  Tokens after `cu_seqlens[-1]` are padding, and their output is unspecified.
inputs:
  A_log: "[HV] or [1, 1, HV, 1], fp32"
  a: "[B * T, HV], or [B * T, HV * K] when is_kda; of q's dtype"
  dt_bias: "[HV], or [HV * K] when is_kda; of q's dtype or fp32"
  softplus_beta: float, a power of two
  softplus_threshold: float
  q: "[B, T, H, K], bf16, fp16 or fp32; each vector has length 1 unless the kernel normalises it"
  k: as q
  v: "[B, T, HV, V], of q's dtype"
  b: "[B * T, HV] or [1, B * T, HV], of q's dtype"
  scale: float, or None for 1 / sqrt(K)
  is_kda: bool
  initial_state_source: "[slots, HV, V, K], fp32, bf16 or fp16"
  initial_state_indices: "[N] int32, -1 for padding"
  use_qk_l2norm_in_kernel: bool
  cu_seqlens: "[N + 1] int32, from 0 to at most T and never falling, with B = 1; or None"
  disable_state_update: bool
  intermediate_states_buffer: "[rows, cache_steps, HV, V, K], fp32 or of the pool's dtype; or None"
  intermediate_state_indices: "[N or more] int32, -1 for no row; None without a buffer"
  cache_steps: int, at least the longest length; None without a buffer
  retrieve_parent_token: "[N, cache_steps] int32, each draft token's parent, which is an earlier token (the first token's entry is not used); or None for a chain"
layouts:
  A_log: contiguous
  a: [0]
  dt_bias: contiguous
  q: [1]
  k: [1]
  v: [1]
  b: [-2]
  initial_state_source: contiguous
  initial_state_indices: contiguous
  cu_seqlens: contiguous
  intermediate_states_buffer: contiguous
  intermediate_state_indices: contiguous
  retrieve_parent_token: contiguous
outputs:
  output: {about: each token's attention output, shape: v.shape, dtype: q.dtype, tolerance: elementwise}
  initial_state_source:
    about: each sequence's last state in its slot; other slots keep their bits
    tolerance: elementwise
    when: not disable_state_update
  intermediate_states_buffer: {about: the state after each token; the rest keeps its bits, tolerance: elementwise}
host_readable: [cu_seqlens]
preconditions:
  - Upstream's offsets into the pool and the buffer have 32 bits, so every tensor spans fewer than 2^31 elements.
  - "`H` divides `HV`, and K is at most 256. No slot or row appears twice. Parents come only with an fp32 buffer."
notes:
  - "`softplus_beta * x` can exceed 88, where `exp` overflows in fp32."
  - "Left out: a call without a pool. So are parents with a narrower buffer, which serving can pass, because the results then hang on how each parent was rounded."
work:
  vector_flops: 7 * used_tokens(v, cu_seqlens) * heads * key_dim * value_dim
  bytes_read: >-
    used_bytes(v, cu_seqlens, q, k, a, b)
    + nbytes(A_log, dt_bias, cu_seqlens, initial_state_indices, intermediate_state_indices, retrieve_parent_token)
    + distinct(initial_state_indices) * nbytes(initial_state_source[0])
  bytes_written: >-
    used_bytes(output, cu_seqlens) + (0 if disable_state_update else distinct(initial_state_indices)) * nbytes(initial_state_source[0])
    + (nbytes(intermediate_states_buffer[0, 0]) if speculation else 0) * cached_steps(v, cu_seqlens, intermediate_state_indices)
cases:
  - {id: qwen3_next_decode, batch: 3, longest: 1, heads: 32, key_heads: 16, key_dim: 128, value_dim: 128, dtype: bfloat16, padded: 1, empty: 1, fused: true}
  - {id: kimi_linear_decode, batch: 3, longest: 1, heads: 4, key_heads: 4, key_dim: 128, value_dim: 128, dtype: bfloat16, is_kda: true, state_dtype: bfloat16, norm: 0.001}
  - {id: draft_tree, batch: 4, longest: 7, heads: 6, key_heads: 2, key_dim: 72, value_dim: 44, dtype: float16, speculation: tree, padded: 1, fused: true}
  - {id: large_gates, batch: 3, longest: 4, heads: 4, key_heads: 2, key_dim: 64, value_dim: 32, dtype: bfloat16, speculation: chain, padded: 1, norm: 1000, gate_scale: 60}
  - {id: equal_trees, batch: 3, longest: 6, heads: 3, key_heads: 3, key_dim: 48, value_dim: 12, dtype: float32, packed: false, norm: null, speculation: tree, scale: 0.3, softplus_beta: 0.5}
  - {id: long_low_threshold, batch: 2, longest: 127, heads: 2, key_heads: 1, key_dim: 40, value_dim: 20, dtype: float16, is_kda: true, softplus_beta: 2.0, softplus_threshold: 1.0}
  - {id: kimi_linear_views, batch: 3, longest: 1, heads: 4, key_heads: 4, key_dim: 128, value_dim: 128, dtype: bfloat16, is_kda: true, kimi_shapes: true, empty: 1, unused: 1, as_views: true}
  - {id: padded_verify_tree, batch: 3, longest: 4, heads: 4, key_heads: 2, key_dim: 64, value_dim: 32, dtype: bfloat16, speculation: tree, engine_buffer: true, empty: 1, unused: 4, as_views: true}
  - {id: narrow_buffer, batch: 3, longest: 4, heads: 4, key_heads: 2, key_dim: 64, value_dim: 32, dtype: bfloat16, state_dtype: bfloat16, speculation: chain, engine_buffer: true}
performance:
  - {id: qwen3_next_decode_128, batch: 128, longest: 1, heads: 32, key_heads: 16, key_dim: 128, value_dim: 128, dtype: bfloat16, fused: true}
  - {id: qwen3_next_verify, batch: 32, longest: 4, heads: 32, key_heads: 16, key_dim: 128, value_dim: 128, dtype: bfloat16, speculation: tree, packed: false}
  - {id: kimi_linear_decode_64, batch: 64, longest: 1, heads: 32, key_heads: 32, key_dim: 128, value_dim: 128, dtype: bfloat16, is_kda: true}
between: {}
ranges:
  batch: {min: 2, max: 4}
  longest: {min: 1, max: 5}
  layout: [{empty: 0}, {empty: 2, unused: 2, fused: true}, {packed: false}]
  padded: [0, 1]
  speculation: [null, chain, tree, {speculation: chain, engine_buffer: true}]
  grouping: [{heads: 2, key_heads: 2}, {heads: 4, key_heads: 2}, {heads: 3, key_heads: 1}]
  key_dim: [64, 96, 128]
  value_dim: [36, 64, 128]
  dtype: [bfloat16, float16]
  state_dtype: [float32, bfloat16, float16]
  is_kda: [false, true, {is_kda: true, kimi_shapes: true}]

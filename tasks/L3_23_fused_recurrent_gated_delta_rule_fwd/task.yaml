schema_version: 1
version: 2
title: Recurrent gated delta rule with a state for each draft token
category: ssm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fla/ops/fused_recurrent.py
  kernel: fused_recurrent_gated_delta_rule_fwd_kernel
  launcher: fused_recurrent_gated_delta_rule_fwd
callers: [vllm/model_executor/layers/fla/ops/fused_recurrent.py:269]
semantics: |
  The N sequences are the B rows or, with `cu_seqlens`, the spans `cu_seqlens[n]:cu_seqlens[n + 1]` of the one row.
  Value head `m` uses the query and key head `m // (HV // H)`. Read `ssm_state_indices` as a table with a row for
  each sequence. For sequence `n` and each value head, the state `S` of [K, V] starts from the slot
  `ssm_state_indices[n, num_accepted_tokens[n] - 1]` of `initial_state`. Then for its tokens t = 0, 1, ..., in fp32:

      q, k = (x / sqrt(sum(x * x) + 1e-6) for x in (q, k))      # only when use_qk_l2norm_in_kernel
      S = exp(g) * S
      S = S + outer(k, beta * (v - k @ S))
      output = scale * q @ S
      initial_state[ssm_state_indices[n, t]] = S                # rounded there, while S goes on in fp32

  An empty sequence reads and writes nothing. Tokens after `cu_seqlens[-1]` are padding, and their output is unspecified.
inputs:
  q: "[B, T, H, K], bf16, fp16 or fp32; each vector has length 1 unless the kernel normalises it"
  k: as q
  v: "[B, T, HV, V], of q's dtype"
  g: "[B, T, HV] fp32, the log decays, at most 0"
  beta: "[B, T, HV], from 0 to 1, of q's dtype"
  scale: float
  initial_state: "[slots, HV, K, V], fp32, bf16 or fp16"
  cu_seqlens: "[N + 1] int32, from 0 to at most T and never falling, with B = 1; or None"
  ssm_state_indices: "[N or more, at least the longest length] int32, or [N or more] when no sequence has over one token; -1 for empty sequences"
  num_accepted_tokens: "[N or more] int32, from 1 to the table's width; or None for ones"
  use_qk_l2norm_in_kernel: bool
layouts:
  q: contiguous
  k: contiguous
  v: contiguous
  g: contiguous
  beta: contiguous
  initial_state: [0]
  cu_seqlens: contiguous
  ssm_state_indices: [0]
  num_accepted_tokens: contiguous
pool:
  caches: [initial_state]
  indices: {ssm_state_indices: 1}
outputs:
  output: {about: each token's attention output, shape: v.shape, dtype: q.dtype, tolerance: elementwise}
  initial_state: {about: the state after each token in that token's slot; other slots keep their bits, tolerance: elementwise}
host_readable: [cu_seqlens]
preconditions:
  - "`H` divides `HV`, and K is at most 256. Only `initial_state` can span 2^31 elements or more."
  - No slot appears twice. Only empty sequences have the slot -1, since upstream does not check for it.
notes:
  - "Left out, as Qwen3-Next does not use them: `inplace_final_state=False`, a call without `ssm_state_indices`, and a
    `beta` for each value channel. The kernel's gate for each key channel is out of this launcher's reach."
work:
  vector_flops: 7 * used_tokens(v, cu_seqlens) * heads * key_dim * value_dim
  bytes_read: >-
    used_bytes(v, cu_seqlens, q, k, g, beta)
    + nbytes(cu_seqlens, ssm_state_indices, num_accepted_tokens) + batch * nbytes(initial_state[0])
  bytes_written: used_bytes(output, cu_seqlens) + used_tokens(v, cu_seqlens) * nbytes(initial_state[0])
cases:
  - {id: qwen3_next_decode, batch: 2, longest: 1, heads: 32, key_heads: 16, key_dim: 128, value_dim: 128, dtype: bfloat16, state_dtype: bfloat16, empty: 2, gap: 4096}
  - {id: draft_tokens, batch: 4, longest: 4, heads: 4, key_heads: 2, key_dim: 128, value_dim: 64, dtype: bfloat16, speculative: true, empty: 1}
  - {id: ragged_dims, batch: 3, longest: 5, heads: 6, key_heads: 2, key_dim: 72, value_dim: 44, dtype: float16, speculative: true, gap: 24}
  - {id: equal_rows, batch: 3, longest: 3, heads: 3, key_heads: 3, key_dim: 48, value_dim: 20, dtype: float32, packed: false, norm: null}
  - {id: long_sequence, batch: 1, longest: 127, heads: 2, key_heads: 1, key_dim: 64, value_dim: 16, dtype: bfloat16, state_dtype: bfloat16, decay: 0, norm: 1000}
  - {id: tiny_keys, batch: 7, longest: 1, heads: 2, key_heads: 1, key_dim: 64, value_dim: 64, dtype: bfloat16, norm: 0.001, decay: 2}
  - {id: padded_speculative_graph, batch: 3, longest: 3, heads: 4, key_heads: 2, key_dim: 128, value_dim: 64, dtype: bfloat16, speculative: true, empty: 1, unused: 5, spare: 1, as_views: true}
  - {id: padded_decode_views, batch: 3, longest: 1, heads: 4, key_heads: 2, key_dim: 128, value_dim: 64, dtype: bfloat16, state_dtype: float16, empty: 1, unused: 1, as_views: true}
  - {id: far_states, batch: 2, longest: 3, heads: 4, key_heads: 2, key_dim: 128, value_dim: 64, dtype: bfloat16, speculative: true, empty: 1, far: true}
performance:
  - {id: qwen3_next_decode_128, batch: 128, longest: 1, heads: 32, key_heads: 16, key_dim: 128, value_dim: 128, dtype: bfloat16, state_dtype: bfloat16}
  - {id: qwen3_next_mtp, batch: 64, longest: 3, heads: 32, key_heads: 16, key_dim: 128, value_dim: 128, dtype: bfloat16, speculative: true}
between: {}
ranges:
  batch: {min: 1, max: 4}
  longest: {min: 1, max: 4}
  layout: [{empty: 0}, {empty: 2}, {empty: 1, unused: 3}, {packed: false}]
  speculative: [true, false]
  grouping: [{heads: 2, key_heads: 2}, {heads: 4, key_heads: 2}, {heads: 3, key_heads: 1}]
  key_dim: [64, 96, 128]
  value_dim: [36, 64, 128]
  dtype: [bfloat16, float16]
  state_dtype: [float32, bfloat16, float16]

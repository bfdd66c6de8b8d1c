schema_version: 1
title: Mamba decoding step
category: ssm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/mamba/ops/mamba_ssm.py
  kernel: _selective_scan_update_kernel
  launcher: selective_state_update
semantics: |
  Sequence `s` has the one token `s`, or with `cu_seqlens` the tokens from `cu_seqlens[s]` up to
  `cu_seqlens[s + 1]`, which may be none. It starts from `S = state[source]`, kept in fp32. For each of its tokens
  `t` in turn, and head `h` with group `g = h // (heads // groups)`:

      step = dt[t, h] + dt_bias[h]                                    # [dim]
      step = log(1 + exp(step))                                       # only when dt_softplus, and without overflow
      S[h] = exp(step[:, None] * A[h]) * S[h] + outer(step * x[t, h], B[t, g])
      output[t, h] = (S[h] @ C[t, g] + D[h] * x[t, h]) * silu(z[t, h])        # the gate only when given
      state[target, h] = S[h]

  The slots are:

  - without `state_batch_indices`: `source = target = s`;
  - with it: `source = state_batch_indices[s]`, and `target` is `dst_state_batch_indices[s]`, or `source` if that is None;
  - in speculative decoding, which has `num_accepted_tokens` and `cu_seqlens`:
    `source = state_batch_indices[s, max(num_accepted_tokens[s] - 1, 0)]`, and for the sequence's token number `i`,
    `target = state_batch_indices[s, i]`.

  A sequence whose source is `pad_slot_id` writes no state, and its output is unspecified. Slots that are no
  target keep their values.
inputs:
  state: "[slots, heads, dim, dstate] in the dtype of x or float32"
  x: "[tokens, heads, dim]"
  dt: "[tokens, heads, dim]; for Mamba-2, dt, A, D and dt_bias have stride 0 on every axis after heads"
  A: "[heads, dim, dstate] float32, negative"
  B: "[tokens, groups, dstate]"
  C: "[tokens, groups, dstate]"
  D: "[heads, dim]"
  z: "[tokens, heads, dim], or None"
  dt_bias: "[heads, dim]"
  dt_softplus: bool
  state_batch_indices: "[batch] int32, or [batch, most tokens] in speculative decoding, or None"
  dst_state_batch_indices: "[batch] int32, or None"
  pad_slot_id: int, -1
  num_accepted_tokens: "[batch] int32, or None"
  cu_seqlens: "[batch + 1] int32, or None"
outputs:
  output: {about: the layer's output, shape: x.shape, dtype: x.dtype, tolerance: elementwise}
  state: {about: the updated states, tolerance: elementwise}
host_readable: [cu_seqlens]
preconditions:
  - "`groups` divides `heads`."
  - No two sequences share a slot. A padding sequence has `pad_slot_id` in all its entries, and no other has it in any.
notes:
  - Upstream takes the output buffer as its argument `out`. A port allocates it.
  - Upstream declares `D` and `dt_bias` optional, but its launcher fails without either.
  - Upstream gives a padding sequence the output of a zero state, although its description says that it is skipped.
  - Mamba-1 is the case of one head. Upstream also accepts its tensors without that axis, which is left out.
work:
  vector_flops: (4 if tied else 7) * state[0].numel() * live_lengths(cu_seqlens, batch - padding).sum()
  bytes_read: >-
    nbytes(x, B, C, z, state_batch_indices, dst_state_batch_indices, num_accepted_tokens, cu_seqlens)
    + stored_bytes(dt, A, D, dt_bias) + nbytes(state[0]) * live_lengths(cu_seqlens, batch - padding).count_nonzero()
  bytes_written: nbytes(output) + nbytes(state[0]) * live_lengths(cu_seqlens, batch - padding).sum()
cases:
  - {id: nemotron_h_tp4, batch: 4, heads: 32, groups: 2, dim: 64, dstate: 128, dtype: bfloat16, padding: 1}
  - {id: jamba_mamba1, batch: 3, heads: 1, groups: 1, dim: 8192, dstate: 16, dtype: bfloat16, tied: false, gated: true}
  - {id: one_row_without_table, batch: 1, heads: 2, groups: 2, dim: 127, dstate: 64, dtype: float16, slots: null}
  - {id: moved_states, batch: 9, heads: 6, groups: 3, dim: 37, dstate: 24, dtype: float32, tied: false, gated: true, slots: other, padding: 2, dt_std: 40}
  - {id: speculative, batch: 12, heads: 4, groups: 2, dim: 30, dstate: 48, dtype: float16, state_dtype: float32, drafts: 4, gated: true, padding: 1}
  - {id: speculative_mamba1, batch: 7, heads: 1, groups: 1, dim: 255, dstate: 16, dtype: float16, tied: false, drafts: 3, scale: 8}
  - {id: tiny_plain_steps, batch: 5, heads: 3, groups: 1, dim: 18, dstate: 256, dtype: float32, slots: null, softplus: false, dt_std: 0.01, scale: 1.0e-3}
performance:
  - {id: nemotron_h_8b_decode, batch: 128, heads: 128, groups: 8, dim: 64, dstate: 128, dtype: bfloat16}
  - {id: jamba_decode, batch: 256, heads: 1, groups: 1, dim: 8192, dstate: 16, dtype: bfloat16, tied: false, gated: true}
between: {}
ranges:
  batch: {min: 2, max: 8}
  model:
    - {heads: 8, groups: 2, dim: 64, dstate: 128}
    - {heads: 3, groups: 1, dim: 80, dstate: 64}
    - {heads: 1, groups: 1, dim: 1000, dstate: 16, tied: false}
  dtype: [bfloat16, float16]
  state_dtype: [null, float32]
  gated: [true, false]
  tables: [{slots: null}, {slots: same, padding: 1}, {slots: other, padding: 1}, {slots: same, drafts: 3}]

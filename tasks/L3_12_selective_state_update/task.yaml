schema_version: 1
version: 2
title: Mamba decoding step
category: ssm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/mamba/ops/mamba_ssm.py
  kernel: _selective_scan_update_kernel
  launcher: selective_state_update
callers:
  - vllm/model_executor/layers/mamba/mamba_mixer2.py:872
  - vllm/model_executor/layers/mamba/mamba_mixer.py:413
  - vllm/model_executor/models/plamo2.py:445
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

  When `state` has three axes, as for Mamba-1, there is one head and one group, and no tensor has an axis for either.
inputs:
  state: "[slots, heads, dim, dstate] in the dtype of x, float32 or float16"
  x: "[tokens, heads, dim]"
  dt: "[tokens, heads, dim], with any stride between tokens. A token's values are contiguous, or for Mamba-2 one a head, with stride 0 on dim"
  A: "[heads, dim, dstate] float32, negative; contiguous, or for Mamba-2 with the strides (1, 0, 0)"
  B: "[tokens, groups, dstate]"
  C: "[tokens, groups, dstate]"
  D: "[heads, dim]; contiguous, or for Mamba-2 with the strides (1, 0)"
  z: "[tokens, heads, dim], or None"
  dt_bias: "[heads, dim] in the dtype of x or float32, with the strides of D"
  dt_softplus: bool
  state_batch_indices: "[batch] int32, or [batch, most tokens] in speculative decoding, or None"
  dst_state_batch_indices: "[batch] int32, which may be the tensor state_batch_indices itself; or None"
  pad_slot_id: int, -1
  num_accepted_tokens: "[batch] int32, or None"
  cu_seqlens: "[batch + 1] int32, or None"
layouts:
  state: [0]
  x: [0]
  dt: described
  A: described
  B: [0]
  C: [0]
  D: described
  z: [0]
  dt_bias: described
  state_batch_indices: [0]
  dst_state_batch_indices: [0]
  num_accepted_tokens: contiguous
  cu_seqlens: contiguous
pool:
  caches: [state]
  indices: {state_batch_indices: 1, dst_state_batch_indices: 1}
outputs:
  output: {about: the layer's output, shape: x.shape, dtype: x.dtype, tolerance: elementwise}
  state: {about: the updated states, tolerance: elementwise}
host_readable: [cu_seqlens]
preconditions:
  - "`groups` divides `heads`."
  - Sequences may share a source, but none writes a slot that another reads or writes.
  - Only `state` can span 2^31 elements or more.
  - A padding sequence has `pad_slot_id` in all its entries, and no other has it in any.
notes:
  - Upstream takes the output buffer as its argument `out`. A port allocates it.
  - Upstream declares `D` and `dt_bias` optional, but its launcher fails without either.
  - Upstream gives a padding sequence the output of a zero state, although its description says that it is skipped.
  - No model of this release uses speculative decoding here, or leaves out `state_batch_indices`.
work:
  vector_flops: (4 if tied else 7) * state[0].numel() * live_lengths(cu_seqlens, batch - padding).sum()
  bytes_read: >-
    nbytes(x, B, C, z, state_batch_indices, dst_state_batch_indices, num_accepted_tokens, cu_seqlens)
    + stored_bytes(dt, A, D, dt_bias) + nbytes(state[0]) * (live_lengths(cu_seqlens, batch - padding).count_nonzero() - (1 if slots == "cached" else 0))
  bytes_written: nbytes(output) + nbytes(state[0]) * live_lengths(cu_seqlens, batch - padding).sum()
cases:
  - {id: nemotron_h_tp4, batch: 4, heads: 32, groups: 2, dim: 64, dstate: 128, dtype: bfloat16, padding: 1}
  - {id: jamba_mamba1, batch: 3, heads: 1, groups: 1, dim: 8192, dstate: 16, dtype: bfloat16, tied: false, gated: true}
  - {id: one_row_without_table, batch: 1, heads: 2, groups: 2, dim: 127, dstate: 64, dtype: float16, slots: null}
  - {id: moved_states, batch: 9, heads: 6, groups: 3, dim: 37, dstate: 24, dtype: float32, tied: false, gated: true, slots: other, padding: 2, dt_std: 40}
  - {id: speculative, batch: 12, heads: 4, groups: 2, dim: 30, dstate: 48, dtype: float16, state_dtype: float32, drafts: 4, gated: true, padding: 1}
  - {id: speculative_mamba1, batch: 7, heads: 1, groups: 1, dim: 255, dstate: 16, dtype: float16, tied: false, drafts: 3, scale: 8}
  - {id: tiny_plain_steps, batch: 5, heads: 3, groups: 1, dim: 18, dstate: 256, dtype: float32, slots: null, softplus: false, dt_std: 0.01, scale: 1.0e-3}
  - {id: split_views, batch: 4, heads: 8, groups: 2, dim: 64, dstate: 128, dtype: bfloat16, slots: twice, padding: 1, fused: true}
  - {id: far_states, batch: 4, heads: 8, groups: 2, dim: 64, dstate: 128, dtype: bfloat16, slots: other, padding: 1, far: true}
  - {id: far_speculative, batch: 4, heads: 4, groups: 2, dim: 30, dstate: 48, dtype: float16, state_dtype: float32, drafts: 4, gated: true, far: true}
  - {id: prefix_caching_views, batch: 52, heads: 2, groups: 1, dim: 16, dstate: 64, dtype: bfloat16, state_dtype: float16, gated: true, slots: cached, padding: 2, fused: true, as_views: true}
  - {id: speculative_views, batch: 4, heads: 4, groups: 2, dim: 30, dstate: 48, dtype: float16, state_dtype: float32, drafts: 4, gated: true, as_views: true}
  - {id: mamba1_without_heads, batch: 3, heads: 1, groups: 1, dim: 512, dstate: 16, dtype: bfloat16, bias_dtype: float32, tied: false, headless: true, gated: true, slots: twice, as_views: true}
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
    - {heads: 1, groups: 1, dim: 1000, dstate: 16, tied: false, headless: true, bias_dtype: float32}
  dtype: [bfloat16, float16]
  state_dtype: [null, float32, float16]
  fused: [true, false]
  gated: [true, false]
  tables: [{slots: null}, {slots: same, padding: 1}, {slots: twice}, {slots: other, padding: 1}, {slots: cached}, {slots: same, drafts: 3}]

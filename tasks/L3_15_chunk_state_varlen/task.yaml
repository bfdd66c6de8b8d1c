schema_version: 1
version: 2
title: Mamba-2 final state of each packed sequence
category: ssm
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/attention/mamba/ops/ssd_chunk_state.py
  kernel: _chunk_state_varlen_kernel
  launcher: chunk_state_varlen
callers: [sglang/srt/layers/attention/mamba/ops/ssd_combined.py:169]
semantics: |
  The packed tokens are cut into chunks of `chunk_size`, whatever the sequences' bounds, so token `t` is entry
  `t % chunk_size` of chunk `t // chunk_size`. Write `a[t]` and `step[t]` for its entries of `dA_cumsum[h]` and
  `dt[h]`. Sequence `b` runs from `start = cu_seqlens[b]` to `last = cu_seqlens[b + 1] - 1`, and ends in chunk
  `c = last // chunk_size`. For head `h`, with group `g = h // (heads // groups)`, summing over the sequence's
  tokens `t` in that chunk:

      output[b, h] = sum(exp(a[last] - a[t]) * step[t] * outer(x[t, h], B[t, g])) + carried

      carried = exp(a[last]) * chunk_states[c, h]                     # if the sequence began in an earlier chunk
      carried = exp(a[last] - a[start - 1]) * initial_states[b, h]    # otherwise; zero without initial states

  `a[start - 1]` counts as 0 when the sequence begins exactly where the chunk does.
inputs:
  B: "[tokens, groups, dstate]; B and x may be views of one projection"
  x: "[tokens, heads, head_dim]"
  dt: "[heads, chunks, chunk_size] float32, zero after the last token"
  dA_cumsum: "[heads, chunks, chunk_size] float32: within each chunk, the running sum of dt times a negative rate"
  cu_seqlens: "[batch + 1] int32"
  chunk_states: "[chunks, heads, head_dim, dstate], the state at the start of each chunk, float32, bfloat16 or float16"
  initial_states: "[batch, heads, head_dim, dstate] in the dtype of chunk_states, or None"
layouts:
  B: [0]
  x: [0]
  dt: contiguous
  dA_cumsum: contiguous
  cu_seqlens: contiguous
  chunk_states: contiguous
  initial_states: contiguous
outputs:
  output:
    about: the state after each sequence's last token
    shape: "len(cu_seqlens) - 1, *chunk_states.shape[1:]"
    dtype: chunk_states.dtype
    tolerance: reduction
    narrowest: tf32 if x.dtype == float32 else x.dtype
    row_axes: 2
host_readable: [cu_seqlens]
preconditions:
  - "`groups` divides `heads`, and every sequence has at least one token."
notes:
  - Upstream rounds the weighted `B` to the dtype of `x` before the product.
work:
  cube_flops: 2 * heads * head_dim * dstate * tails(cu_seqlens, chunk_size).sum()
  cube_dtype: x.dtype
  vector_flops: heads * (3 + min(head_dim, dstate)) * tails(cu_seqlens, chunk_size).sum()
  bytes_read: >-
    nbytes(cu_seqlens) + tails(cu_seqlens, chunk_size).sum() * (nbytes(x[0], B[0]) + 8 * heads)
    + ((tails(cu_seqlens, chunk_size) < cu_seqlens.diff()) | resumed).sum() * nbytes(chunk_states[0])
  bytes_written: nbytes(output)
cases:
  - {id: nemotron_h_tp8, batch: 2, longest: 255, heads: 16, groups: 1, head_dim: 64, dstate: 128, dtype: bfloat16, chunk_size: 128, resumed: true}
  - {id: single_tokens, batch: 19, longest: 1, heads: 2, groups: 2, head_dim: 32, dstate: 32, dtype: bfloat16, chunk_size: 16, resumed: true}
  - {id: long_sequence, batch: 1, longest: 1023, heads: 2, groups: 1, head_dim: 32, dstate: 64, dtype: float16, state_dtype: float32}
  - {id: shared_chunks, batch: 12, longest: 40, heads: 6, groups: 2, head_dim: 24, dstate: 40, dtype: float16, chunk_size: 48, resumed: true, scale: 20}
  - {id: aligned_starts, batch: 3, longest: 64, shortest: 64, heads: 3, groups: 1, head_dim: 16, dstate: 32, dtype: float16, chunk_size: 64, resumed: true}
  - {id: aligned_fresh, batch: 7, longest: 32, shortest: 32, heads: 3, groups: 3, head_dim: 20, dstate: 32, dtype: bfloat16, chunk_size: 64}
  - {id: tiny_float32, batch: 6, longest: 127, heads: 4, groups: 2, head_dim: 40, dstate: 24, dtype: float32, chunk_size: 64, scale: 1.0e-4}
  - {id: views_of_many_sequences, batch: 50, longest: 9, heads: 4, groups: 2, head_dim: 16, dstate: 32, dtype: bfloat16, state_dtype: float32, chunk_size: 64, resumed: true, as_views: true}
  - {id: full_odd_chunks, batch: 1, longest: 80, heads: 2, groups: 1, head_dim: 24, dstate: 24, dtype: float16, chunk_size: 40}
performance:
  - {id: nemotron_h_8b_prefill, batch: 32, longest: 512, heads: 128, groups: 8, head_dim: 64, dstate: 128, dtype: bfloat16, state_dtype: float32, chunk_size: 128, resumed: true}
  - {id: falcon_h1_7b_prefill, batch: 16, longest: 1024, heads: 24, groups: 1, head_dim: 128, dstate: 256, dtype: bfloat16, state_dtype: float32}
between: {}
ranges:
  batch: {min: 1, max: 6}
  longest: {min: 1, max: 300}
  grouping: [{heads: 4, groups: 1}, {heads: 6, groups: 2}, {heads: 3, groups: 3}]
  head_dim: [32, 64]
  dstate: [32, 64]
  chunk_size: [64, 128, 256]
  dtype: [bfloat16, float16]
  state_dtype: [float32, bfloat16, float16]
  resumed: [true, false]

schema_version: 1
version: 2
title: Mamba-2 outputs of each chunk
category: ssm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/mamba/ops/ssd_chunk_scan.py
  kernel: _chunk_scan_fwd_kernel
  launcher: _chunk_scan_fwd
callers: [vllm/model_executor/layers/mamba/ops/ssd_combined.py:139]
semantics: |
  Chunk `c` belongs to sequence `seq_idx[c]`, and holds the tokens from `start = cu_chunk_seqlens[c]` up to
  `cu_chunk_seqlens[c + 1]`. For its token `t = start + i`, and head `h` with group `g = h // (heads // groups)`:

      state = states[c - 1, h]                    # if chunk c - 1 is of the same sequence
      state = initial_states[seq_idx[c], h]       # otherwise; zeros when there are no initial states
      a = dA_cumsum[h, c]
      y = exp(a[i]) * (state @ C[t, g])
      y += sum(cb[c, g, i, j] * exp(a[i] - a[j]) * dt[h, c, j] * x[start + j, h] for j <= i)
      y += D[h] * x[t, h]                         # only when given
      output[t, h] = y * silu(z[t, h])            # the gate only when given
inputs:
  cb: "[chunks, groups, chunk_size, chunk_size] float32, the products of C and B"
  x: "[tokens, heads, head_dim]; x and C may be views of one projection"
  dt: "[heads, chunks, chunk_size] float32, zero after a chunk's last token"
  dA_cumsum: "[heads, chunks, chunk_size] float32: within each chunk, the running sum of dt times a negative rate"
  C: "[tokens, groups, dstate]"
  states: "[chunks, heads, head_dim, dstate], the state at the end of each chunk, in the dtype of x, float32 or float16"
  cu_chunk_seqlens: "[chunks + 1] int32; each chunk has from 1 to chunk_size tokens"
  seq_idx: "[chunks] int32, from 0 and rising by at most 1"
  D: "[heads] or [heads, head_dim], or None"
  z: "[tokens, heads, head_dim], or None"
  initial_states: "[batch, heads, head_dim, dstate] in the dtype of states, or None"
layouts:
  cb: contiguous
  x: [0]
  dt: contiguous
  dA_cumsum: contiguous
  C: [0]
  states: contiguous
  cu_chunk_seqlens: contiguous
  seq_idx: contiguous
  D: contiguous
  z: [0]
  initial_states: contiguous
outputs:
  output:
    about: the layer's output
    shape: x.shape
    dtype: x.dtype
    tolerance: reduction
    narrowest: tf32
    # At a sequence's first token the skip term can cancel the rest of a whole head.
    row_axes: 2
host_readable: [cu_chunk_seqlens, seq_idx]
preconditions:
  - "`groups` divides `heads`."
notes:
  - Upstream takes the output buffer as its argument `out`. A port allocates it.
  - Upstream rounds the state, and the weights of the sum, to the dtype of `x` before its products.
  - "`cb` and `states` are drawn at realistic sizes, not derived from `x` and `C`. For `j > i`, `exp(a[i] - a[j])` can overflow."
work:
  cube_flops: >-
    2 * heads * head_dim
    * (causal_pairs(cu_chunk_seqlens) + dstate * int(cu_chunk_seqlens.diff()[has_state(seq_idx, resumed)].sum()))
  cube_dtype: x.dtype
  vector_flops: 4 * heads * causal_pairs(cu_chunk_seqlens) + x.numel() * (1 + 2 * (D is not None) + 4 * gated)
  bytes_read: >-
    nbytes(x, dt, dA_cumsum, C, D, z, cu_chunk_seqlens, seq_idx) + 4 * groups * causal_pairs(cu_chunk_seqlens)
    + has_state(seq_idx, resumed).sum() * nbytes(states[0])
  bytes_written: nbytes(output)
cases:
  - {id: nemotron_h_tp8, batch: 1, longest: 255, heads: 16, groups: 1, head_dim: 64, dstate: 128, dtype: bfloat16, chunk_size: 128, resumed: true}
  - {id: single_tokens, batch: 3, longest: 1, heads: 4, groups: 1, head_dim: 64, dstate: 64, dtype: bfloat16, chunk_size: 16, resumed: true}
  - {id: long_sequence, batch: 1, longest: 1023, heads: 6, groups: 1, head_dim: 128, dstate: 64, dtype: float16}
  - {id: gated_odd_sizes, batch: 3, longest: 127, heads: 8, groups: 2, head_dim: 80, dstate: 72, dtype: float16, chunk_size: 48, resumed: true, skip: channel, gated: true}
  - {id: falcon_h1_state, batch: 2, longest: 130, heads: 8, groups: 2, head_dim: 72, dstate: 256, dtype: bfloat16, state_dtype: float32, chunk_size: 64, resumed: true}
  - {id: wide_odd_state, batch: 3, longest: 100, heads: 4, groups: 1, head_dim: 40, dstate: 136, dtype: float16, chunk_size: 32, scale: 4}
  - {id: tiny_float32, batch: 3, longest: 96, heads: 9, groups: 3, head_dim: 48, dstate: 16, dtype: float32, chunk_size: 32, skip: null, scale: 1.0e-3}
  - {id: plamo2_views, batch: 2, longest: 70, heads: 8, groups: 1, head_dim: 128, dstate: 64, dtype: bfloat16, state_dtype: float16, chunk_size: 64, resumed: true, gated: true, as_views: true}
  - {id: many_sequences, batch: 50, longest: 4, heads: 4, groups: 1, head_dim: 64, dstate: 64, dtype: bfloat16, chunk_size: 16, resumed: true}
  - {id: full_odd_chunks, batch: 1, longest: 160, heads: 4, groups: 1, head_dim: 40, dstate: 24, dtype: float16, chunk_size: 80}
performance:
  - {id: nemotron_h_8b_prefill, batch: 3, longest: 4096, heads: 128, groups: 8, head_dim: 64, dstate: 128, dtype: bfloat16, chunk_size: 128, resumed: true}
  - {id: mamba_codestral_7b_prefill, batch: 1, longest: 8192, heads: 128, groups: 8, head_dim: 64, dstate: 128, dtype: bfloat16}
between: {}
ranges:
  batch: {min: 1, max: 2}
  longest: {min: 130, max: 260}
  grouping: [{heads: 16, groups: 1, chunk_size: 64}, {heads: 12, groups: 2, chunk_size: 32}]
  head_dim: [64, 80]
  dstate: [64, 128, 256]
  dtype: [bfloat16, float16]
  state_dtype: [null, float32, float16]
  resumed: [true, false]
  skip: [head, channel, null]
  gated: [true, false]

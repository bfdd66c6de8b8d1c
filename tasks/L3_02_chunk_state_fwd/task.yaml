schema_version: 1
version: 2
title: Mamba-2 state that each chunk adds
category: ssm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/mamba/ops/ssd_chunk_state.py
  kernel: _chunk_state_fwd_kernel
  launcher: _chunk_state_fwd
callers: [vllm/model_executor/layers/mamba/ops/ssd_combined.py:104]
semantics: |
  Chunk `c` holds the tokens from `start = cu_chunk_seqlens[c]` up to `cu_chunk_seqlens[c + 1]`. For head `h`, with
  group `g = h // (heads // groups)`, summing over the chunk's tokens `i`:

      weight[i] = exp(dA_cumsum[h, c, -1] - dA_cumsum[h, c, i]) * dt[h, c, i]
      output[c, h] = sum(weight[i] * outer(x[start + i, h], B[start + i, g]))
inputs:
  B: "[tokens, groups, dstate]; B and x may be views of one projection"
  x: "[tokens, heads, head_dim]"
  dt: "[heads, chunks, chunk_size] float32, zero after a chunk's last token"
  dA_cumsum: "[heads, chunks, chunk_size] float32: within each chunk, the running sum of dt times a negative rate"
  cu_chunk_seqlens: "[chunks + 1] int32; each chunk has from 1 to chunk_size tokens"
  states_in_fp32: bool
layouts:
  B: [0]
  x: [0]
  dt: contiguous
  dA_cumsum: contiguous
  cu_chunk_seqlens: contiguous
outputs:
  output:
    about: each chunk's final state, had it started from zero
    shape: "dt.shape[1], *x.shape[1:], B.shape[2]"
    dtype: float32 if states_in_fp32 else B.dtype
    tolerance: reduction
    narrowest: tf32 if x.dtype == float32 else x.dtype
    row_axes: 2
host_readable: [cu_chunk_seqlens]
preconditions:
  - "`groups` divides `heads`."
notes:
  - Upstream rounds `weight * B` to the dtype of `x` before the product.
  - Upstream can also fill a buffer that the caller gives as `states`. A port allocates the output.
work:
  cube_flops: 2 * x.numel() * dstate
  cube_dtype: x.dtype
  vector_flops: len(x) * heads * (3 + min(head_dim, dstate))
  bytes_read: nbytes(B, x, cu_chunk_seqlens) + 8 * heads * len(x)
  bytes_written: nbytes(output)
cases:
  - {id: nemotron_h_tp8, batch: 2, longest: 255, heads: 16, groups: 1, head_dim: 64, dstate: 128, dtype: bfloat16, chunk_size: 128, resumed: true}
  - {id: single_tokens, batch: 3, longest: 1, heads: 4, groups: 4, head_dim: 32, dstate: 64, dtype: bfloat16, chunk_size: 64}
  - {id: long_sequence, batch: 1, longest: 1023, heads: 2, groups: 1, head_dim: 160, dstate: 256, dtype: float16}
  - {id: odd_sizes, batch: 4, longest: 127, heads: 6, groups: 2, head_dim: 80, dstate: 72, dtype: float16, chunk_size: 48, resumed: true, scale: 200}
  - {id: narrow_states, batch: 2, longest: 300, heads: 4, groups: 2, head_dim: 72, dstate: 16, dtype: bfloat16, states_in_fp32: false}
  - {id: tiny_float32, batch: 2, longest: 200, heads: 6, groups: 3, head_dim: 24, dstate: 80, dtype: float32, chunk_size: 128, scale: 1.0e-4}
  - {id: views, batch: 2, longest: 70, heads: 4, groups: 2, head_dim: 64, dstate: 128, dtype: bfloat16, chunk_size: 128, resumed: true, as_views: true}
  - {id: many_sequences, batch: 50, longest: 4, heads: 2, groups: 2, head_dim: 32, dstate: 64, dtype: bfloat16, chunk_size: 64}
  - {id: full_odd_chunks, batch: 1, longest: 160, heads: 2, groups: 1, head_dim: 24, dstate: 40, dtype: float16, chunk_size: 80}
performance:
  - {id: nemotron_h_8b_prefill, batch: 4, longest: 4096, heads: 128, groups: 8, head_dim: 64, dstate: 128, dtype: bfloat16, chunk_size: 128, resumed: true}
  - {id: mamba_codestral_7b_prefill, batch: 1, longest: 8192, heads: 128, groups: 8, head_dim: 64, dstate: 128, dtype: bfloat16}
between: {}
ranges:
  batch: {min: 1, max: 3}
  longest: {min: 1, max: 400}
  grouping: [{heads: 4, groups: 1}, {heads: 6, groups: 2}, {heads: 3, groups: 3}]
  head_dim: [32, 64, 80]
  dstate: [32, 64, 128]
  chunk_size: [64, 128, 256]
  dtype: [bfloat16, float16]
  resumed: [true, false]

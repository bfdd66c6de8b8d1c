schema_version: 1
version: 2
title: Chunked Kimi delta attention, the output
category: ssm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fla/ops/kda.py
  kernel: chunk_gla_fwd_kernel_o
  launcher: chunk_gla_fwd_o_gk
callers: [vllm/model_executor/layers/fla/ops/kda.py:1186]
semantics: |
  The sequences are the B rows or, with `cu_seqlens`, the spans `cu_seqlens[n]:cu_seqlens[n + 1]` of the one row.
  Each is cut into chunks of C tokens from its own start, so its last chunk may be short.
  C is `chunk_size`. Chunks are numbered in order through all sequences, and `S` is the chunk's entry in `h`.
  For each head, with i and j counting the tokens of one chunk from 0:

      output[i] = (scale * q[i] * exp(g[i])) @ S + sum(A[i, j] * v[j] for j <= i)
inputs:
  q: "[B, T, H, K], bf16 or fp16, each vector of length 1"
  v: "[B, T, H, V], of q's dtype"
  g: "[B, T, H, K] fp32, the running sum of each channel's log decays within each chunk, so at most 0"
  A: "[B, T, H, C] fp32, each token's scaled scores for its chunk; those for later tokens hold finite junk"
  h: "[B, chunks in a row, H, K, V], of q's dtype; the state at the start of each chunk"
  scale: float
  cu_seqlens: "[N + 1] int32, rising from 0 to T, with B = 1; or None"
  chunk_size: int, 32 or 64
layouts:
  q: contiguous
  v: contiguous
  g: contiguous
  A: contiguous
  h: contiguous
  cu_seqlens: contiguous
outputs:
  output: {about: each token's attention output, shape: v.shape, dtype: v.dtype, tolerance: reduction}
host_readable: [cu_seqlens]
preconditions:
  - No sequence is empty.
  - K and V are multiples of 8, up to 256.
  - With `cu_seqlens`, `g` can have more than T tokens. Those after T hold any bits, and are not used.
notes:
  - Upstream takes the output buffer as its argument `o`. A port allocates it.
  - Upstream rounds `scale * q`, its product with `exp(g)`, and `A` to the dtype of `q`.
work:
  cube_flops: 2 * v.numel() * key_dim + 2 * heads * value_dim * (Chunks(v, cu_seqlens, chunk_size).positions + 1).sum()
  cube_dtype: q.dtype
  vector_flops: 3 * q.numel()
  bytes_read: nbytes(q, v, g, A, h, cu_seqlens)
  bytes_written: nbytes(output)
cases:
  - {id: kimi_linear, batch: 2, longest: 129, heads: 32, key_dim: 128, value_dim: 128, dtype: bfloat16}
  - {id: single_tokens, batch: 3, longest: 1, heads: 4, key_dim: 64, value_dim: 64, dtype: bfloat16}
  - {id: long_rows, batch: 2, longest: 1023, heads: 2, key_dim: 64, value_dim: 64, dtype: float16, packed: false}
  - {id: ragged_dims, batch: 4, longest: 255, heads: 3, key_dim: 104, value_dim: 136, dtype: float16}
  - {id: steep_decay, batch: 3, longest: 127, heads: 4, key_dim: 64, value_dim: 64, dtype: bfloat16, decay: 2, magnitude: 1000}
  - {id: short_chunks, batch: 3, longest: 77, heads: 3, key_dim: 96, value_dim: 40, dtype: bfloat16, packed: false, chunk_size: 32, magnitude: 0.0001}
  - {id: padded_gates, batch: 3, longest: 100, heads: 4, key_dim: 64, value_dim: 64, dtype: bfloat16, padding: 5}
  - {id: many_short_sequences, batch: 54, longest: 5, heads: 4, key_dim: 64, value_dim: 64, dtype: bfloat16}
performance:
  - {id: kimi_linear_prefill, batch: 4, longest: 2048, heads: 32, key_dim: 128, value_dim: 128, dtype: bfloat16}
  - {id: kimi_linear_tp4_long, batch: 1, longest: 16384, heads: 8, key_dim: 128, value_dim: 128, dtype: bfloat16}
between: {}
ranges:
  batch: {min: 1, max: 3}
  longest: {min: 1, max: 200}
  packed: [true, false]
  heads: {min: 1, max: 4}
  key_dim: [64, 96, 128]
  value_dim: [64, 80, 128]
  dtype: [bfloat16, float16]
  decay: [0, 0.3]

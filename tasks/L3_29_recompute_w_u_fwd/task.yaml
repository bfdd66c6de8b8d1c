schema_version: 1
version: 2
title: Chunked gated delta rule, the WY representation
category: ssm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fla/ops/wy_fast.py
  kernel: recompute_w_u_fwd_kernel
  launcher: recompute_w_u_fwd
callers: [vllm/model_executor/layers/fla/ops/chunk.py:42]
semantics: |
  The sequences are the B rows or, with `cu_seqlens`, the spans `cu_seqlens[n]:cu_seqlens[n + 1]` of the one row.
  Each is cut into chunks of C tokens from its own start, so its last chunk may be short.
  C is the last extent of `A`. Head `n` uses the key head `n // (H // Hg)`. For each head, with i and j counting the
  tokens of one chunk from 0:

      w[i] = sum(A[i, j] * beta[j] * exp(g_cumsum[j]) * k[j] for j)
      u[i] = sum(A[i, j] * beta[j] * v[j] for j)
inputs:
  k: "[B, T, Hg, K], bf16 or fp16, each vector of length 1"
  v: "[B, T, H, V], of k's dtype"
  beta: "[B, T, H], from 0 to 1, of k's dtype or fp32"
  g_cumsum: "[B, T, H] fp32, the running sum of the log decays within each chunk, so at most 0"
  A: "[B, T, H, C], of k's dtype; each chunk's inverse, with ones on the diagonal and zeros above it"
  cu_seqlens: "[N + 1] int32, rising from 0 to T, with B = 1; or None"
layouts:
  k: contiguous
  v: contiguous
  beta: contiguous
  g_cumsum: contiguous
  A: contiguous
  cu_seqlens: contiguous
outputs:
  w: {about: the mixed keys, shape: "*beta.shape, k.shape[-1]", dtype: k.dtype, tolerance: chained}
  u: {about: the mixed values, shape: v.shape, dtype: v.dtype, tolerance: reduction}
host_readable: [cu_seqlens]
preconditions:
  - No sequence is empty.
  - "`Hg` divides `H`. K and V are multiples of 8, up to 256. C is 32 or 64."
notes:
  - Upstream rounds the scaled keys and values to their dtype before the products. The rounded keys largely cancel in `w`.
work:
  cube_flops: 2 * heads * (key_dim + value_dim) * (Chunks(v, cu_seqlens, chunk_size).positions + 1).sum()
  cube_dtype: k.dtype
  vector_flops: 2 * heads * (Chunks(v, cu_seqlens, chunk_size).positions + 1).sum()
  bytes_read: nbytes(k, v, beta, g_cumsum, A, cu_seqlens)
  bytes_written: nbytes(w, u)
cases:
  - {id: qwen3_next, batch: 2, longest: 129, heads: 32, key_heads: 16, key_dim: 128, value_dim: 128, dtype: bfloat16}
  - {id: single_tokens, batch: 3, longest: 1, heads: 4, key_heads: 2, key_dim: 64, value_dim: 64, dtype: bfloat16}
  - {id: long_rows, batch: 2, longest: 1023, heads: 2, key_heads: 1, key_dim: 64, value_dim: 64, dtype: float16, packed: false}
  - {id: ragged_dims, batch: 4, longest: 255, heads: 6, key_heads: 2, key_dim: 104, value_dim: 136, dtype: float16, beta_dtype: float32}
  - {id: steep_decay, batch: 3, longest: 127, heads: 4, key_heads: 2, key_dim: 64, value_dim: 64, dtype: bfloat16, decay: 0.7, magnitude: 1000}
  - {id: short_chunks, batch: 3, longest: 77, heads: 3, key_heads: 3, key_dim: 96, value_dim: 40, dtype: bfloat16, packed: false, chunk_size: 32, magnitude: 0.0001}
  - {id: many_short_sequences, batch: 54, longest: 5, heads: 4, key_heads: 2, key_dim: 64, value_dim: 64, dtype: bfloat16}
performance:
  - {id: qwen3_next_prefill, batch: 4, longest: 2048, heads: 32, key_heads: 16, key_dim: 128, value_dim: 128, dtype: bfloat16}
  - {id: qwen3_next_tp4_long, batch: 1, longest: 16384, heads: 8, key_heads: 4, key_dim: 128, value_dim: 128, dtype: bfloat16}
between: {}
ranges:
  batch: {min: 1, max: 3}
  longest: {min: 1, max: 200}
  packed: [true, false]
  grouping: [{heads: 2, key_heads: 2}, {heads: 4, key_heads: 2}, {heads: 3, key_heads: 1}]
  key_dim: [64, 96, 128]
  value_dim: [64, 80, 128]
  dtype: [bfloat16, float16]

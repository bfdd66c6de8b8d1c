schema_version: 1
version: 2
title: Chunked gated delta rule, the output
category: ssm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fla/ops/chunk_o.py
  kernel: chunk_fwd_kernel_o
  launcher: chunk_fwd_o
callers: [vllm/model_executor/layers/fla/ops/chunk.py:59]
semantics: |
  The sequences are the B rows or, with `cu_seqlens`, the spans `cu_seqlens[n]:cu_seqlens[n + 1]` of the one row.
  Each is cut into chunks of C tokens from its own start, so its last chunk may be short.
  C is `chunk_size`. Chunks are numbered in order through all sequences, and `S` is the chunk's entry in `h`.
  Head `n` uses the query and key head `n // (H // Hg)`. For each head, and tokens i and j of one chunk:

      P[i, j] = (q[i] @ k[j]) * exp(g[i] - g[j])      # for j <= i, else 0
      output[i] = scale * (exp(g[i]) * q[i] @ S + sum(P[i, j] * v[j] for j))
inputs:
  q: "[B, T, Hg, K], bf16 or fp16, each vector of length 1"
  k: as q
  v: "[B, T, H, V], of q's dtype"
  h: "[B, chunks in a row, H, K, V], of q's dtype; the state at the start of each chunk"
  g: "[B, T, H] fp32, the running sum of the log decays within each chunk, so at most 0; or None for zeros"
  scale: float, or None for 1 / sqrt(K)
  cu_seqlens: "[N + 1] int32, rising from 0 to T, with B = 1; or None"
  chunk_size: int, 32 or 64
layouts:
  q: contiguous
  k: contiguous
  v: contiguous
  h: contiguous
  g: contiguous
  cu_seqlens: contiguous
outputs:
  output: {about: each token's attention output, shape: v.shape, dtype: v.dtype, tolerance: reduction}
host_readable: [cu_seqlens]
preconditions:
  - No sequence is empty.
  - "`Hg` divides `H`. K and V are multiples of 8, up to 256."
  - Every tensor has fewer than 2^31 elements, since the kernel that writes `h` has 32-bit offsets.
notes:
  - "`g` can fall below -100 within a chunk, so `exp(-g)` overflows in fp32, and so does `exp(g[i] - g[j])` for j > i."
  - Upstream rounds `P` to the dtype of `v` before the second product.
work:
  cube_flops: >-
    2 * v.numel() * key_dim
    + 2 * (key_heads * key_dim + heads * value_dim) * (Chunks(v, cu_seqlens, chunk_size).positions + 1).sum()
  cube_dtype: q.dtype
  vector_flops: 2 * v.numel()
  bytes_read: nbytes(q, k, v, h, g, cu_seqlens)
  bytes_written: nbytes(output)
cases:
  - {id: qwen3_next, batch: 2, longest: 129, heads: 32, key_heads: 16, key_dim: 128, value_dim: 128, dtype: bfloat16}
  - {id: single_tokens, batch: 3, longest: 1, heads: 4, key_heads: 2, key_dim: 64, value_dim: 64, dtype: bfloat16}
  - {id: long_rows, batch: 2, longest: 1023, heads: 2, key_heads: 1, key_dim: 64, value_dim: 64, dtype: float16, packed: false}
  - {id: ragged_dims, batch: 4, longest: 255, heads: 6, key_heads: 2, key_dim: 200, value_dim: 136, dtype: float16, scale: 0.3}
  - {id: steep_decay, batch: 3, longest: 127, heads: 4, key_heads: 2, key_dim: 64, value_dim: 64, dtype: bfloat16, decay: 2, magnitude: 1000}
  - {id: no_gate, batch: 3, longest: 77, heads: 3, key_heads: 3, key_dim: 96, value_dim: 40, dtype: bfloat16, gated: false, packed: false, chunk_size: 32, magnitude: 0.0001}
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
  decay: [0, 0.3]

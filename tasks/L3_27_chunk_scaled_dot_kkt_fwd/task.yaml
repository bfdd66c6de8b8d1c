schema_version: 1
version: 2
title: Chunked gated delta rule, the products of keys
category: ssm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fla/ops/chunk_scaled_dot_kkt.py
  kernel: chunk_scaled_dot_kkt_fwd_kernel
  launcher: chunk_scaled_dot_kkt_fwd
callers: [vllm/model_executor/layers/fla/ops/chunk.py:38]
semantics: |
  The sequences are the B rows or, with `cu_seqlens`, the spans `cu_seqlens[n]:cu_seqlens[n + 1]` of the one row.
  Each is cut into chunks of C tokens from its own start, so its last chunk may be short.
  C is `chunk_size`. Head `n` uses the key head `n // (H // Hg)`. For each head, with i and j counting the tokens
  of one chunk from 0, token i's row of C values is:

      output[i, j] = beta[i] * (k[i] @ k[j]) * exp(g[i] - g[j])      # for j < i, else exactly 0
inputs:
  k: "[B, T, Hg, K], bf16 or fp16, each vector of length 1"
  g: "[B, T, H] fp32, the running sum of the log decays within each chunk, so at most 0; or None for zeros"
  beta: "[B, T, H], from 0 to 1, of k's dtype or fp32"
  cu_seqlens: "[N + 1] int32, rising from 0 to T, with B = 1; or None"
  chunk_size: int, 16, 32 or 64
  output_dtype: fp32, or k's dtype
layouts:
  k: contiguous
  g: contiguous
  beta: contiguous
  cu_seqlens: contiguous
outputs:
  output:
    about: the strictly lower triangular matrix of each chunk
    shape: "*beta.shape, chunk_size"
    dtype: output_dtype
    tolerance: reduction
    narrowest: k.dtype
host_readable: [cu_seqlens]
preconditions:
  - No sequence is empty.
  - "`Hg` divides `H`. K is a multiple of 8, up to 256."
notes:
  - "`g` can fall below -100 within a chunk, so `exp(-g)` overflows in fp32, and so does `exp(g[i] - g[j])` for j > i."
  - Upstream rounds `beta * k` to the dtype of `k` before the product.
work:
  cube_flops: 2 * key_heads * key_dim * Chunks(k, cu_seqlens, chunk_size).positions.sum()
  cube_dtype: k.dtype
  vector_flops: (4 if gated else 1) * heads * Chunks(k, cu_seqlens, chunk_size).positions.sum()
  bytes_read: nbytes(k, g, beta, cu_seqlens)
  bytes_written: nbytes(output)
cases:
  - {id: qwen3_next, batch: 2, longest: 129, heads: 32, key_heads: 16, key_dim: 128, dtype: bfloat16}
  - {id: one_or_two_tokens, batch: 5, longest: 2, heads: 4, key_heads: 2, key_dim: 64, dtype: bfloat16}
  - {id: long_rows, batch: 2, longest: 1023, heads: 2, key_heads: 1, key_dim: 64, dtype: float16, packed: false}
  - {id: ragged_dims, batch: 4, longest: 255, heads: 6, key_heads: 2, key_dim: 200, dtype: float16, beta_dtype: float32}
  - {id: steep_decay, batch: 3, longest: 127, heads: 4, key_heads: 2, key_dim: 64, dtype: bfloat16, decay: 2}
  - {id: no_gate, batch: 3, longest: 77, heads: 3, key_heads: 3, key_dim: 96, dtype: bfloat16, gated: false, packed: false, chunk_size: 32, output_dtype: bfloat16}
  - {id: many_short_sequences, batch: 54, longest: 5, heads: 4, key_heads: 2, key_dim: 64, dtype: bfloat16}
  - {id: short_fp16_keys, batch: 2, longest: 255, heads: 6, key_heads: 2, key_dim: 8, dtype: float16, positive: true}
  - {id: steep_fp16_decay, batch: 2, longest: 255, heads: 6, key_heads: 2, key_dim: 8, dtype: float16, positive: true, decay: 2}
performance:
  - {id: qwen3_next_prefill, batch: 4, longest: 2048, heads: 32, key_heads: 16, key_dim: 128, dtype: bfloat16}
  - {id: qwen3_next_tp4_long, batch: 1, longest: 16384, heads: 8, key_heads: 4, key_dim: 128, dtype: bfloat16}
between: {}
ranges:
  batch: {min: 1, max: 3}
  longest: {min: 2, max: 200}
  packed: [true, false]
  grouping: [{heads: 2, key_heads: 2}, {heads: 4, key_heads: 2}, {heads: 3, key_heads: 1}]
  key_dim: [64, 96, 128]
  chunk_size: [16, 32, 64]
  dtype: [bfloat16, float16]
  decay: [0, 0.3]

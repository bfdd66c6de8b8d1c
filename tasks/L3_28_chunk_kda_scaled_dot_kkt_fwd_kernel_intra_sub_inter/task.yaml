schema_version: 1
version: 2
title: Chunked Kimi delta attention, the products between sub-chunks
category: ssm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fla/ops/kda.py
  kernel: chunk_kda_scaled_dot_kkt_fwd_kernel_intra_sub_inter
  launcher: chunk_kda_scaled_dot_kkt_fwd
callers: [vllm/model_executor/layers/fla/ops/kda.py:1157]
semantics: |
  The sequences are the B rows or, with `cu_seqlens`, the spans `cu_seqlens[n]:cu_seqlens[n + 1]` of the one row.
  Each is cut into chunks of C tokens from its own start, so its last chunk may be short.
  C is `chunk_size`, and a chunk consists of sub-chunks of 16 tokens. For each head, with i and j counting the
  tokens of one chunk from 0, token i's rows of C values are, where `j // 16 < i // 16`:

      A[i, j] = beta[i] * sum(k[i] * k[j] * exp(g[i] - g[j]))        # the sums run over the K channels
      Aqk[i, j] = scale * sum(q[i] * k[j] * exp(g[i] - g[j]))

  Every other element is exactly 0.
inputs:
  q: "[B, T, H, K], bf16 or fp16, each vector of length 1"
  k: as q
  g: "[B, T, H, K] fp32, the running sum of each channel's log decays within each chunk, so at most 0"
  beta: "[B, T, H], from 0 to 1, fp32 or of k's dtype"
  scale: float
  cu_seqlens: "[N + 1] int32, rising from 0 to T, with B = 1; or None"
  chunk_size: int, 32 or 64
layouts:
  q: contiguous
  k: contiguous
  g: contiguous
  beta: contiguous
  cu_seqlens: contiguous
outputs:
  A: {about: the products of keys, shape: "*k.shape[:3], chunk_size", dtype: float32, tolerance: reduction, narrowest: tf32}
  Aqk: {about: the scores, shape: "*k.shape[:3], chunk_size", dtype: float32, tolerance: reduction, narrowest: tf32}
host_readable: [cu_seqlens]
preconditions:
  - No sequence is empty.
  - K is a multiple of 8, up to 256.
  - With `cu_seqlens`, `g` and `beta` can have more than T tokens. Those after T hold any bits, and are not used.
notes:
  - The task is the first of the launcher's two kernels. The second fills the blocks on the diagonal, which stay 0 here.
  - Upstream allocates both outputs as zeros and writes only the blocks below the diagonal. The work counts only those.
  - "`g` can fall below -100 within a chunk, so `exp(-g)` overflows in fp32. Upstream splits the decay at the first
    token of i's sub-chunk, which keeps both factors at most 1, and multiplies in tf32."
work:
  cube_flops: 4 * heads * key_dim * earlier_columns(k, cu_seqlens, chunk_size).sum()
  cube_dtype: float32
  vector_flops: 6 * heads * key_dim * earlier_columns(k, cu_seqlens, chunk_size).count_nonzero()
  bytes_read: >-
    nbytes(q[0, 0], k[0, 0], g[0, 0], beta[0, 0]) * earlier_columns(k, cu_seqlens, chunk_size).count_nonzero()
    + nbytes(k[0, 0], g[0, 0]) * SUB_CHUNK * (Chunks(k, cu_seqlens, chunk_size).sizes > SUB_CHUNK).sum()
    + nbytes(cu_seqlens)
  bytes_written: 8 * heads * earlier_columns(k, cu_seqlens, chunk_size).sum()
cases:
  - {id: kimi_linear, batch: 2, longest: 113, heads: 32, key_dim: 128, dtype: bfloat16}
  - {id: one_row_of_products, batch: 3, longest: 17, heads: 4, key_dim: 64, dtype: bfloat16}
  - {id: long_rows, batch: 2, longest: 1023, heads: 2, key_dim: 64, dtype: float16, packed: false}
  - {id: ragged_dims, batch: 4, longest: 255, heads: 3, key_dim: 104, dtype: float16, beta_dtype: float16}
  - {id: steep_decay, batch: 3, longest: 127, heads: 4, key_dim: 64, dtype: bfloat16, decay: 2}
  - {id: short_chunks, batch: 3, longest: 80, heads: 3, key_dim: 72, dtype: bfloat16, packed: false, chunk_size: 32}
  - {id: padded_gates, batch: 3, longest: 100, heads: 4, key_dim: 64, dtype: bfloat16, padding: 5}
  - {id: many_short_sequences, batch: 54, longest: 40, heads: 4, key_dim: 64, dtype: bfloat16}
  - {id: steep_decay_ragged_dims, batch: 2, longest: 127, heads: 3, key_dim: 104, dtype: float16, beta_dtype: float16, decay: 2}
performance:
  - {id: kimi_linear_prefill, batch: 4, longest: 2048, heads: 32, key_dim: 128, dtype: bfloat16}
  - {id: kimi_linear_tp4_long, batch: 1, longest: 16384, heads: 8, key_dim: 128, dtype: bfloat16}
between: {}
ranges:
  batch: {min: 1, max: 3}
  longest: {min: 17, max: 200}
  packed: [true, false]
  heads: {min: 1, max: 4}
  key_dim: [64, 96, 128]
  dtype: [bfloat16, float16]
  decay: [0, 0.3]

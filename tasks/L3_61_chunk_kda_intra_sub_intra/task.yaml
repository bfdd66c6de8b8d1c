schema_version: 1
title: Chunked Kimi delta attention, the products within sub-chunks
category: ssm
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/models/glm5next/nvidia/ops/third_party/kda/kernels.py
  kernel: chunk_kda_scaled_dot_kkt_fwd_kernel_intra_sub_intra
callers: [vllm/models/glm5next/nvidia/ops/third_party/kda/kernels.py:924]
semantics: |
  Sequence `n` holds the tokens `cu_seqlens[n]:cu_seqlens[n + 1]`. Each is cut into chunks of 64 tokens from its own
  start, so its last chunk may be short. A chunk consists of sub-chunks of 16 tokens. For each head, with i and j
  counting the tokens of one chunk from 0, write into token i's rows of 64 values, where `j // 16 == i // 16`, in fp32:

      A[i, j] = beta[i] * sum(k[i] * k[j] * 2 ** (g[i] - g[j]))        # where j < i; the sums run over the K channels
      Aqk[i, j] = scale * sum(q[i] * k[j] * 2 ** (g[i] - g[j]))        # where j <= i

  The other elements of those blocks of 16 are 0, as they are before the call. All other blocks keep their bits.
inputs:
  q: "[1, T, H, K], bf16 or fp16, each vector of length 1"
  k: as q
  g: "[1, T, H, K] fp32, the running sum within each chunk of each channel's log decays, to base 2"
  beta: "[1, T, H] fp32, from 0 to 1"
  A: "[1, T, H, 64] fp32. An earlier kernel has filled the blocks below the diagonal, and the rest is 0."
  Aqk: as A
  scale: float
  cu_seqlens: "[N + 1] int32, rising from 0 to T"
  chunk_indices: "[chunks, 2] int32: for each chunk in turn, its sequence and its number within that sequence"
layouts:
  q: contiguous
  k: contiguous
  g: contiguous
  beta: contiguous
  A: contiguous
  Aqk: contiguous
  cu_seqlens: contiguous
  chunk_indices: contiguous
outputs:
  A: {about: the products of keys, tolerance: elementwise}
  Aqk: {about: the scores, tolerance: elementwise}
host_readable: [cu_seqlens, chunk_indices]
preconditions:
  - Each tensor has fewer than `2 ** 31` elements.
  - No sequence is empty. K is a multiple of 8, up to 256.
  - With each token, `g` falls by at least 0 and at most `5 / ln(2)`, about 7.2.
notes:
  - The task is the second of the two kernels that `chunk_kda_scaled_dot_kkt_fwd` launches.
  - "`g` can fall below -400 within a chunk, so `2 ** -g` overflows in fp32. Upstream takes each difference first, and
    does all its arithmetic in full fp32."
  - "Left out: a call without `cu_seqlens`, which serving never makes."
work:
  vector_flops: 4 * heads * key_dim * (Chunks(k, cu_seqlens, SUB_CHUNK).positions + 1).sum()
  bytes_read: nbytes(q, k, g, beta, cu_seqlens, chunk_indices)
  bytes_written: 8 * heads * Chunks(k, cu_seqlens, SUB_CHUNK).sizes.square().sum()
cases:
  - {id: glm_tp8, batch: 2, longest: 129, heads: 8, key_dim: 128, dtype: bfloat16, decay: 0.3}
  - {id: few_tokens, batch: 5, longest: 2, heads: 8, key_dim: 128, dtype: bfloat16}
  - {id: one_token_over, batch: 1, longest: 17, heads: 8, key_dim: 128, dtype: bfloat16}
  - {id: steepest_decay, batch: 2, longest: 127, heads: 8, key_dim: 128, dtype: bfloat16, decay: 4.9}
  - {id: long_sequence, batch: 1, longest: 3263, heads: 1, key_dim: 64, dtype: float16}
  - {id: ragged_dims, batch: 9, longest: 96, heads: 3, key_dim: 104, dtype: float16}
  - {id: many_heads, batch: 1, longest: 35, heads: 64, key_dim: 128, dtype: bfloat16}
performance:
  - {id: glm_tp2_prefill, batch: 3, longest: 1024, heads: 32, key_dim: 128, dtype: bfloat16, decay: 0.3}
  - {id: glm_tp8_long, batch: 1, longest: 8192, heads: 8, key_dim: 128, dtype: bfloat16, decay: 0.3}
between: {}
ranges:
  batch: {min: 1, max: 3}
  longest: {min: 2, max: 200}
  heads: {min: 1, max: 6}
  channels: [{key_dim: 64}, {key_dim: 96, decay: 0.3}, {key_dim: 128}, {key_dim: 128, decay: 4.9}]
  dtype: [bfloat16, float16]

schema_version: 1
title: Chunked Kimi delta attention, the products between sub-chunks and the chunk's inverse
category: ssm
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/models/kimi_k3/nvidia/ops/third_party/kda/chunk_intra.py
  kernel: chunk_kda_fwd_kernel_inter_solve_fused
callers: [vllm/models/kimi_k3/nvidia/ops/third_party/kda/chunk.py:511]
semantics: |
  Sequence `n` holds the tokens `cu_seqlens[n]:cu_seqlens[n + 1]`. Each is cut into chunks of 64 tokens from its own
  start, so its last chunk may be short. A chunk consists of sub-chunks of 16 tokens. For each head, with i and j
  counting the tokens of one chunk from 0, and a row of 64 values for each token i:

      Aqk[i, j] = scale * sum(q[i] * k[j] * 2 ** (g[i] - g[j]))     # where j // 16 < i // 16; the rest keeps its bits
      L[i, j] = beta[i] * sum(k[i] * k[j] * 2 ** (g[i] - g[j]))     # where j < i, and otherwise 0
      Akk = inverse(I + L)                                          # ones on the diagonal, zeros above it

  The sums run over the K channels. In `Akk`, the columns past the end of a short chunk are 0.

  An earlier kernel has done the work within each sub-chunk. With D for that sub-chunk's diagonal block of L, its
  tokens' rows of `Akkd` hold:

      inverse(I + D), with zeros above the diagonal      # when safe_gate
      D, with unwritten memory above the diagonal        # otherwise
inputs:
  q: "[1, T, H, K], bf16 or fp16, each vector of length 1"
  k: as q
  g: "[1, T, H, K] fp32, the running sum within each chunk of each channel's log decays, to base 2; it never rises there"
  beta: "[1, T, H] fp32, from 0 to 1"
  Aqk: "[1, T, H, 64], of k's dtype"
  Akkd: "[1, T, H, 16] fp32; its unwritten elements can be NaN"
  scale: float
  cu_seqlens: "[N + 1] int32, rising from 0 to T"
  chunk_indices: "[chunks, 2] int32: for each chunk in turn, its sequence and its number within that sequence"
  safe_gate: bool, true where the model bounds its decays
layouts:
  q: contiguous
  k: contiguous
  g: contiguous
  beta: contiguous
  Aqk: contiguous
  Akkd: contiguous
  cu_seqlens: contiguous
  chunk_indices: contiguous
outputs:
  Aqk: {about: the scores between sub-chunks, tolerance: reduction}
  Akk: {about: each chunk's inverse, shape: Aqk.shape, dtype: k.dtype, tolerance: dot}
host_readable: [cu_seqlens, chunk_indices]
preconditions:
  - Each tensor has fewer than `2 ** 31` elements.
  - No sequence is empty. K is a multiple of 8, up to 256.
  - With `safe_gate`, `g` falls by at most `5 / ln(2)` with each token. Without it there is no such bound.
notes:
  - The task is the second of the two kernels that `chunk_kda_fwd_intra` launches.
  - "`g` can fall below -1000 within a chunk, so `2 ** -g` overflows in fp32. Upstream splits the decay at the first
    token of i's sub-chunk, which keeps both factors at most 1. All its products are in tf32."
  - Upstream allocates `Akk` as zeros and never touches the six blocks above the diagonal. The work leaves them out.
  - "Left out, since serving uses neither: more heads of `g` than of `k`, and a call without `cu_seqlens`."
work:
  cube_flops: >-
    4 * heads * key_dim * earlier_columns(k, cu_seqlens).sum()
    + substitution_flops(k, cu_seqlens, CHUNK) - substitution_flops(k, cu_seqlens, SUB_CHUNK)
  cube_dtype: k.dtype
  vector_flops: 6 * heads * key_dim * earlier_columns(k, cu_seqlens).count_nonzero()
  bytes_read: >-
    nbytes(k, g, Akkd, cu_seqlens, chunk_indices)
    + nbytes(q[0, 0], beta[0, 0]) * earlier_columns(k, cu_seqlens).count_nonzero()
  bytes_written: heads * k.itemsize * (2 * earlier_columns(k, cu_seqlens) + SUB_CHUNK).sum()
cases:
  - {id: kimi_k3_tp8, batch: 2, longest: 129, heads: 12, key_dim: 128, dtype: bfloat16, safe_gate: true, decay: 0.3}
  - {id: one_row_of_products, batch: 4, longest: 17, heads: 12, key_dim: 128, dtype: bfloat16, safe_gate: true}
  - {id: steepest_bounded_decay, batch: 2, longest: 113, heads: 12, key_dim: 128, dtype: bfloat16, safe_gate: true, decay: 4.9}
  - {id: many_heads, batch: 1, longest: 63, heads: 96, key_dim: 128, dtype: bfloat16, safe_gate: true}
  - {id: many_short_sequences, batch: 60, longest: 64, heads: 3, key_dim: 104, dtype: float16, safe_gate: false}
  - {id: long_sequence, batch: 1, longest: 1057, heads: 3, key_dim: 104, dtype: float16, safe_gate: false}
  - {id: few_channels, batch: 8, longest: 192, heads: 6, key_dim: 24, dtype: float16, safe_gate: true}
  - {id: unbounded_decay, batch: 2, longest: 127, heads: 3, key_dim: 104, dtype: float16, safe_gate: false, decay: 15}
performance:
  - {id: kimi_k3_tp8_long, batch: 1, longest: 4096, heads: 12, key_dim: 128, dtype: bfloat16, safe_gate: true, decay: 0.3}
  - {id: kimi_linear_prefill, batch: 3, longest: 768, heads: 32, key_dim: 128, dtype: bfloat16, safe_gate: false, decay: 0.3}
between: {}
ranges:
  batch: {min: 1, max: 3}
  longest: {min: 17, max: 200}
  heads: {min: 1, max: 6}
  channels: [{key_dim: 64}, {key_dim: 96, decay: 0.3}, {key_dim: 128}, {key_dim: 128, decay: 4.9}]
  dtype: [bfloat16, float16]
  safe_gate: [true, false]

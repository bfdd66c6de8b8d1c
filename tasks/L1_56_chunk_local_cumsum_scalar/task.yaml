schema_version: 1
title: Running sums of each head's log decay within chunks
category: ssm
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/third_party/flash_linear_attention/ops/cumsum.py
  kernel: chunk_local_cumsum_scalar_kernel
callers:
  - vllm/third_party/flash_linear_attention/ops/chunk.py:39
  - vllm/third_party/flash_linear_attention/ops/cumsum.py:231
semantics: |
  Sequence `n` holds the tokens `cu_seqlens[n]:cu_seqlens[n + 1]`. Each is cut into chunks of 64 tokens from
  its own start, so its last chunk may be short. For each head, and tokens i and j of one chunk, in fp32:

      output[i] = sum(g[j] for j <= i)
inputs:
  g: "[1, T, H] fp32"
  cu_seqlens: "[N + 1] int32, rising from 0 to T"
  chunk_indices: "[chunks, 2] int32: for each chunk in turn, its sequence and its number within that sequence"
layouts: {g: contiguous, cu_seqlens: contiguous, chunk_indices: contiguous}
outputs:
  output: {about: the running sums, shape: g.shape, dtype: float32, tolerance: elementwise}
host_readable: [cu_seqlens, chunk_indices]
preconditions:
  - Each tensor has fewer than `2 ** 31` elements.
  - No sequence is empty.
notes:
  - The launcher `chunk_local_cumsum_scalar` allocates the output. The kernel calls its input `s`.
  - "Left out, since serving uses none of them: sums in reverse, heads before tokens, other dtypes and chunk sizes, and a
    call without `cu_seqlens`."
metamorphic:
  - {scale: [g, output]}
work:
  vector_flops: g.numel() - heads * len(chunk_indices)
  bytes_read: nbytes(g, cu_seqlens, chunk_indices)
  bytes_written: nbytes(output)
cases:
  - {id: qwen3_5, batch: 3, longest: 257, heads: 32}
  - {id: single_tokens, batch: 5, longest: 1, heads: 32}
  - {id: one_whole_chunk, batch: 1, longest: 64, heads: 3}
  - {id: long_sequence, batch: 1, longest: 4095, heads: 3}
  - {id: many_sequences, batch: 70, longest: 130, heads: 3}
  - {id: wide_with_resets, batch: 2, longest: 191, heads: 64, resets: 0.02}
  - {id: tiny_decays, batch: 4, longest: 65, heads: 3, scale: 0.000001}
  - {id: one_head, batch: 3, longest: 200, heads: 1, scale: 100}
performance:
  - {id: qwen3_5_397b_prefill, batch: 8, longest: 4096, heads: 64}
  - {id: qwen3_5_27b_long, batch: 1, longest: 32768, heads: 48}
between: {}
ranges:
  batch: {min: 1, max: 6}
  longest: {min: 1, max: 400}
  heads: {min: 2, max: 48}
  resets: [0, 0.02]

schema_version: 1
version: 2
title: Running sums within chunks
category: ssm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fla/ops/cumsum.py
  kernel: chunk_local_cumsum_vector_kernel
  launcher: chunk_local_cumsum_vector
callers: [vllm/model_executor/layers/fla/ops/cumsum.py:272]
semantics: |
  The sequences are the B rows or, with `cu_seqlens`, the spans `cu_seqlens[n]:cu_seqlens[n + 1]` of the one row.
  Each is cut into chunks of C tokens from its own start, so its last chunk may be short.
  C is `chunk_size`. For each head and channel, and tokens i and j of one chunk, in fp32:

      output[i] = sum(g[j] for j <= i)      # j >= i when reverse

  Tokens after `cu_seqlens[-1]` are padding. They hold any bits, and their output is unspecified.
inputs:
  g: "[B, T, H, S], or [B, H, T, S] when head_first; fp32, bf16 or fp16"
  chunk_size: int, 16, 32 or 64
  reverse: bool
  cu_seqlens: "[N + 1] int32, rising from 0 to at most T, with B = 1; or None"
  head_first: bool
  output_dtype: fp32, or None for the dtype of g
layouts:
  g: contiguous
  cu_seqlens: contiguous
outputs:
  output: {about: the running sums, shape: g.shape, dtype: output_dtype or g.dtype, tolerance: elementwise}
host_readable: [cu_seqlens]
preconditions:
  - No sequence is empty.
  - "`head_first` comes without `cu_seqlens`: with both, upstream's offsets do not fit the stated layout."
notes:
  - Upstream multiplies by a triangle of ones in full fp32, so the work's one addition an element counts for the cube.
metamorphic:
  - {scale: [g, output]}
work:
  cube_flops: g.numel() - padding * heads * channels
  cube_dtype: float32
  bytes_read: nbytes(g, cu_seqlens) - padding * nbytes(g[0, 0])
  bytes_written: nbytes(output) - padding * nbytes(output[0, 0])
cases:
  - {id: kimi_linear, batch: 2, longest: 129, heads: 32, channels: 128, dtype: float32}
  - {id: bf16_gates, batch: 4, longest: 255, heads: 3, channels: 72, dtype: bfloat16, decay: 2}
  - {id: single_tokens, batch: 3, longest: 1, heads: 4, channels: 64, dtype: bfloat16}
  - {id: long_reversed, batch: 2, longest: 1023, heads: 2, channels: 40, dtype: float32, packed: false, reverse: true, magnitude: 1000}
  - {id: heads_first, batch: 3, longest: 127, heads: 3, channels: 100, dtype: float16, packed: false, head_first: true, chunk_size: 32, output_dtype: null, magnitude: 1}
  - {id: tiny_reversed, batch: 5, longest: 77, heads: 2, channels: 33, dtype: bfloat16, reverse: true, chunk_size: 16, magnitude: 0.000001}
  - {id: padded_batch, batch: 3, longest: 100, heads: 4, channels: 128, dtype: float32, padding: 5}
  - {id: many_short_sequences, batch: 54, longest: 5, heads: 4, channels: 64, dtype: bfloat16}
performance:
  - {id: kimi_linear_prefill, batch: 4, longest: 2048, heads: 32, channels: 128, dtype: float32}
  - {id: kimi_linear_tp4_long, batch: 1, longest: 16384, heads: 8, channels: 128, dtype: float32}
between: {}
ranges:
  batch: {min: 1, max: 4}
  longest: {min: 1, max: 200}
  layout: [{packed: true}, {packed: true, padding: 3}, {packed: false}, {packed: false, head_first: true}]
  heads: {min: 2, max: 6}
  channels: {min: 32, max: 160, step: 8}
  dtype: [float32, bfloat16, float16]
  chunk_size: [16, 32, 64]
  reverse: [false, true]

schema_version: 1
title: Inverse of unit lower triangular chunks of 64
category: ssm
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/third_party/flash_linear_attention/ops/solve_tril.py
  kernel: merge_16x16_to_64x64_inverse_kernel
callers:
  - vllm/third_party/flash_linear_attention/ops/chunk.py:51
  - vllm/models/glm5next/nvidia/ops/third_party/kda/kernels.py:935
semantics: |
  Sequence `n` holds the tokens `cu_seqlens[n]:cu_seqlens[n + 1]`. Each is cut into chunks of 64 tokens from its own
  start, so its last chunk may be short. For each head, the rows of `A` for a chunk of m tokens hold a strictly lower
  triangular matrix in their first m columns, and the same elements of the output are:

      output = inverse(I + A)      # ones on the diagonal, zeros above it

  A short chunk's other columns are 0.
inputs:
  A: "[1, T, H, 64] fp32; the delta rule's products of keys, each at most 2 in size"
  cu_seqlens: "[N + 1] int32, rising from 0 to T"
  chunk_indices: "[chunks, 2] int32: for each chunk in turn, its sequence and its number within that sequence"
  output_dtype: bf16, fp16 or fp32
layouts: {A: contiguous, cu_seqlens: contiguous, chunk_indices: contiguous}
outputs:
  output: {about: each chunk's inverse, shape: A.shape, dtype: output_dtype, tolerance: elementwise}
host_readable: [cu_seqlens, chunk_indices]
preconditions:
  - Each tensor has fewer than `2 ** 31` elements.
  - No sequence is empty.
  - "`A` is 0 on and above each chunk's diagonal. Upstream masks only some of its reads, so it relies on this."
notes:
  - The launcher `solve_tril` picks this kernel for chunks of 64, and makes `chunk_indices` where its caller has none.
  - Upstream inverts the four diagonal blocks of 16 by substitution, and gets the six blocks below them from products
    in full fp32.
  - Upstream allocates the output as zeros and never touches the six blocks above the diagonal. The work leaves them out.
  - "Left out: tensor descriptors, which need NVIDIA's TMA, and a call without `cu_seqlens`, which serving never makes."
work:
  vector_flops: substitution_flops(A, cu_seqlens, 16)
  cube_flops: substitution_flops(A, cu_seqlens, 64) - substitution_flops(A, cu_seqlens, 16)
  cube_dtype: float32
  bytes_read: 4 * lower_elements(A, cu_seqlens) + nbytes(cu_seqlens, chunk_indices)
  bytes_written: output.itemsize * lower_elements(A, cu_seqlens)
cases:
  - {id: qwen3_5, batch: 2, longest: 129, heads: 32, output_dtype: bfloat16}
  - {id: few_tokens, batch: 6, longest: 3, heads: 3, output_dtype: float32}
  - {id: long_sequence, batch: 1, longest: 3263, heads: 3, output_dtype: float32}
  - {id: many_short_sequences, batch: 70, longest: 64, heads: 3, output_dtype: float32}
  - {id: one_row_in_the_last_block, batch: 2, longest: 49, heads: 3, output_dtype: float32}
  - {id: negative_eigenvalues, batch: 3, longest: 191, heads: 3, output_dtype: float32, beta_scale: 2}
  - {id: steep_decay, batch: 3, longest: 127, heads: 4, output_dtype: float16, decay: 2}
  - {id: many_heads, batch: 2, longest: 83, heads: 64, output_dtype: bfloat16}
performance:
  - {id: qwen3_5_prefill, batch: 4, longest: 2048, heads: 32, output_dtype: bfloat16}
  - {id: qwen3_5_tp4_long, batch: 1, longest: 16384, heads: 8, output_dtype: bfloat16}
between: {}
ranges:
  batch: {min: 1, max: 4}
  longest: {min: 3, max: 260}
  heads: {min: 2, max: 8}
  output_dtype: [bfloat16, float16, float32]
  beta_scale: [1, 1, 2]

schema_version: 1
version: 2
title: Inverse of unit lower triangular chunks of 32
category: ssm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fla/ops/solve_tril.py
  kernel: merge_16x16_to_32x32_inverse_kernel
  launcher: solve_tril
not_called: The launcher picks this kernel for chunks of 32, and both of its callers use chunks of 64.
semantics: |
  The sequences are the B rows or, with `cu_seqlens`, the spans `cu_seqlens[n]:cu_seqlens[n + 1]` of the one row.
  Each is cut into chunks of C tokens from its own start, so its last chunk may be short.
  C is 32. For each head, the rows of `A` for a chunk of n tokens hold a strictly lower triangular matrix in their
  first n columns, and the same elements of the output are:

      output = inverse(I + A)      # ones on the diagonal, zeros above it

  A short chunk's other columns are 0.
inputs:
  A: "[B, T, H, 32], fp32, bf16 or fp16; the delta rule's products of keys, each at most 1 in size"
  cu_seqlens: "[N + 1] int32, rising from 0 to T, with B = 1; or None"
  output_dtype: fp32, bf16 or fp16; or None for the dtype of A
layouts:
  A: contiguous
  cu_seqlens: contiguous
outputs:
  output: {about: each chunk's inverse, shape: A.shape, dtype: output_dtype or A.dtype, tolerance: elementwise}
host_readable: [cu_seqlens]
preconditions:
  - No sequence is empty.
  - "`A` is 0 on and above each chunk's diagonal. Upstream masks only some of its reads, so it relies on this."
notes:
  - The launcher picks its kernel by the last extent of `A`, and this task is the one for 32.
  - Upstream computes in fp32. Its path through tensor descriptors, which needs NVIDIA's TMA, is left out.
  - Upstream inverts the two diagonal blocks of 16 by substitution. The block below them is then
    `-inverse_22 @ A_21 @ inverse_11`, multiplied in full fp32.
  - Upstream allocates the output as zeros and never touches the upper right block. The work leaves that block out.
work:
  vector_flops: substitution_flops(A, cu_seqlens, 16)
  cube_flops: 16 * 17 * heads * lower_rows(A, cu_seqlens)
  cube_dtype: float32
  bytes_read: nbytes(A) // 2 + nbytes(A[0, 0]) // 2 * lower_rows(A, cu_seqlens) + nbytes(cu_seqlens)
  bytes_written: nbytes(output) // 2 + nbytes(output[0, 0]) // 2 * lower_rows(A, cu_seqlens)
cases:
  - {id: qwen3_next, batch: 2, longest: 129, heads: 32, output_dtype: bfloat16}
  - {id: few_tokens, batch: 6, longest: 3, heads: 4, output_dtype: float32}
  - {id: long_rows, batch: 2, longest: 1023, heads: 2, output_dtype: float32, packed: false}
  - {id: many_sequences, batch: 9, longest: 255, heads: 3, output_dtype: float16}
  - {id: steep_decay, batch: 3, longest: 127, heads: 4, output_dtype: float32, decay: 2}
  - {id: narrow_input, batch: 3, longest: 83, heads: 5, dtype: bfloat16, output_dtype: null, packed: false}
  - {id: one_token_over, batch: 2, longest: 33, heads: 2, output_dtype: float32, packed: false}
  - {id: many_short_sequences, batch: 54, longest: 24, heads: 4, output_dtype: float32}
performance:
  - {id: qwen3_next_prefill, batch: 8, longest: 2048, heads: 32, output_dtype: bfloat16}
  - {id: qwen3_next_tp4_long, batch: 1, longest: 16384, heads: 8, output_dtype: bfloat16}
between: {}
ranges:
  batch: {min: 1, max: 4}
  longest: {min: 3, max: 200}
  packed: [true, false]
  heads: {min: 2, max: 8}
  dtype: [float32, float16]
  output_dtype: [bfloat16, float16, float32]

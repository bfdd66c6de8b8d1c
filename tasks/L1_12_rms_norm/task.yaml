schema_version: 1
version: 2
title: RMS normalisation
category: normalization
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/batch_invariant.py
  kernel: _rms_norm_kernel
  launcher: rms_norm
callers: [vllm/model_executor/layers/layernorm.py:24, vllm/model_executor/layers/layernorm.py:44]
semantics: |
  Scale each row to a root mean square of one, then by a weight for each column:

      output[r, c] = input[r, c] / sqrt(mean(input[r, :] ** 2) + eps) * weight[c]

  Square and sum in fp32: squares of large fp16 activations overflow.
inputs:
  input: "[rows, hidden]"
  weight: "[hidden], in the dtype of input"
  eps: float, added to the mean square
layouts:
  input: contiguous
  weight: contiguous
outputs:
  output: {about: the normalised rows, shape: input.shape, dtype: input.dtype, tolerance: elementwise}
preconditions:
  - Every tensor has fewer than 2^31 elements.
notes:
  - Serving uses this kernel only in batch-invariant mode.
  - Some callers pass a view, or more than two axes. Upstream first flattens it and makes it contiguous, and the task starts after that.
metamorphic:
  - {permute: {input: 0, output: 0}}
  - {scale: [weight, output]}
work:
  vector_flops: 4 * input.numel()
  bytes_read: nbytes(input, weight)
  bytes_written: nbytes(output)
cases:
  - {id: llama_prefill, rows: 65, hidden: 4096, dtype: bfloat16}
  - {id: qwen_decode, rows: 1, hidden: 3584, dtype: bfloat16}
  - {id: narrow, rows: 255, hidden: 127, dtype: float16}
  - {id: one_column, rows: 3, hidden: 1, dtype: float32}
  - {id: odd_width, rows: 127, hidden: 1023, dtype: float32}
  - {id: large_values, rows: 7, hidden: 5120, dtype: float16, scale: 1000}
  - {id: tiny_values, rows: 7, hidden: 2049, dtype: bfloat16, scale: 1e-3, eps: 1e-5}
performance:
  - {id: llama3_8b_prefill, rows: 4096, hidden: 4096, dtype: bfloat16}
  - {id: llama3_70b_decode, rows: 256, hidden: 8192, dtype: bfloat16}
between: {}
ranges:
  rows: {min: 1, max: 160}
  hidden: {min: 1, max: 8192}
  dtype: [bfloat16, float16, float32]
  scale: [1e-3, 1, 300]
  eps: [1e-6, 1e-5]

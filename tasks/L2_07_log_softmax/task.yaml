schema_version: 1
version: 2
title: Log-softmax
category: sampling
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/batch_invariant.py
  kernel: _log_softmax_kernel
  launcher: log_softmax
callers: [vllm/model_executor/layers/batch_invariant.py:754, vllm/v1/sample/sampler.py:207]
semantics: |
  Along the last axis:

      output = input - log(sum(exp(input)))

  Compute in fp32, and subtract the row's maximum before the exponential.
inputs:
  input: "[..., vocab], with two or three axes; may hold long runs of -inf"
layouts:
  input: [-2]
outputs:
  output: {about: the log-probabilities, shape: input.shape, dtype: input.dtype, tolerance: elementwise}
preconditions:
  - Every row has a finite value.
notes:
  - Upstream's argument `dim` can only name the last axis, and is left out.
  - Serving uses this kernel only in batch-invariant mode. An fp32 model passes its logits as a view without the padding of the vocabulary.
  - For the log-probabilities of a long prompt, serving can pass more than 2^31 logits. No case is that large, but use 64-bit row offsets.
metamorphic:
  - {permute: {input: -1, output: -1}}
work:
  vector_flops: 5 * input.numel()
  bytes_read: nbytes(input)
  bytes_written: nbytes(output)
cases:
  - {id: llama_vocab, rows: 2, vocab: 128256, dtype: bfloat16}
  - {id: one_row, rows: 1, vocab: 1023, dtype: float32}
  - {id: one_column, rows: 3, vocab: 1, dtype: float32}
  - {id: three_axes, rows: 51, steps: 5, vocab: 127, dtype: float16}
  - {id: large_values, rows: 31, vocab: 3073, dtype: float32, scale: 300}
  - {id: far_below_zero, rows: 127, vocab: 255, dtype: float32, shift: -300}
  - {id: tiny_values, rows: 7, vocab: 2048, dtype: float32, scale: 1e-3}
  - {id: banned_tokens, rows: 9, vocab: 4099, dtype: bfloat16, banned: true}
  - {id: long_banned_run, rows: 2, vocab: 128256, dtype: float32, banned: true}
  - {id: views, rows: 9, vocab: 4099, dtype: float32, as_views: true}
  - {id: three_axes_views, rows: 3, steps: 5, vocab: 127, dtype: float16, as_views: true}
  - {id: two_columns, rows: 1023, vocab: 2, dtype: float32, scale: 0.5}
performance:
  - {id: llama3_8b_logprobs, rows: 256, vocab: 128256, dtype: float32}
  - {id: qwen3_32b_prompt_logprobs, rows: 1024, vocab: 151936, dtype: bfloat16}
between: {}
ranges:
  rows: {min: 1, max: 16}
  steps: [null, 2]
  vocab: {min: 2, max: 10000}
  dtype: [bfloat16, float16, float32]
  scale: [0.1, 2, 30]
  shift: [0, 100, -100]

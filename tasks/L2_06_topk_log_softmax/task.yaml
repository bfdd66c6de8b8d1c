schema_version: 1
version: 2
title: Log-probabilities of chosen tokens
category: sampling
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/worker/gpu/sample/logprob.py
  kernel: _topk_log_softmax_kernel
  launcher: compute_token_logprobs
callers: [vllm/v1/worker/gpu/sample/logprob.py:121, vllm/v1/worker/gpu/sample/sampler.py:43]
semantics: |
  The log-softmax of each row, at the given tokens only:

      output[b, k] = logits[b, token_ids[b, k]] - log(sum(exp(logits[b, :])))

  Compute in fp32, and subtract the row's maximum before the exponential.
inputs:
  logits: "[batch, vocab]; may hold long runs of -inf"
  token_ids: "[batch, count] int64, each in [0, vocab); a token may repeat"
layouts:
  logits: [0]
  token_ids: contiguous
outputs:
  output: {about: the log-probabilities, shape: token_ids.shape, dtype: float32, tolerance: elementwise}
preconditions:
  - Every row has a finite logit.
notes:
  - By default `count` is at most 21, but a server may allow any number.
work:
  vector_flops: 4 * logits.numel()
  bytes_read: nbytes(logits, token_ids)
  bytes_written: nbytes(output)
cases:
  - {id: llama_top5, batch: 2, vocab: 128256, count: 6, dtype: bfloat16}
  - {id: sampled_only, batch: 1, vocab: 1023, count: 1, dtype: float32}
  - {id: narrow, batch: 255, vocab: 127, count: 21, dtype: float16}
  - {id: large_values, batch: 31, vocab: 3073, count: 3, dtype: float32, scale: 300, pad: 63}
  - {id: far_below_zero, batch: 127, vocab: 255, count: 8, dtype: float32, shift: -300}
  - {id: tiny_values, batch: 7, vocab: 2048, count: 2, dtype: bfloat16, scale: 1e-3}
  - {id: banned_tokens, batch: 9, vocab: 4099, count: 21, dtype: bfloat16, banned: true}
  - {id: long_banned_run, batch: 2, vocab: 128256, count: 6, dtype: bfloat16, banned: true}
  - {id: many_logprobs, batch: 3, vocab: 4099, count: 1025, dtype: bfloat16}
  - {id: prompt_views, batch: 9, vocab: 4099, count: 1, dtype: bfloat16, as_views: true}
  - {id: two_tokens, batch: 255, vocab: 2, count: 1, dtype: float32, scale: 0.7}
  - {id: one_token_dominates, batch: 63, vocab: 3, count: 3, dtype: float32, scale: 300}
performance:
  - {id: llama3_8b_top5, batch: 256, vocab: 128256, count: 6, dtype: bfloat16}
  - {id: qwen3_32b_top20, batch: 64, vocab: 151936, count: 21, dtype: bfloat16}
between: {}
ranges:
  batch: {min: 1, max: 32}
  vocab: {min: 127, max: 10000}
  count: {min: 2, max: 21}
  dtype: [bfloat16, float16, float32]
  scale: [0.1, 2, 30]
  shift: [0, 100, -100]
  pad: [0, 64]
  banned: [false, true]

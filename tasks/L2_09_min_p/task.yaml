schema_version: 1
version: 2
title: Min-p filtering
category: sampling
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/worker/gpu/sample/min_p.py
  kernel: _min_p_kernel
  launcher: apply_min_p
callers: [vllm/v1/worker/gpu/sample/sampler.py:74]
semantics: |
  Rule out each token that is less than `min_p` times as likely as the best one. For each row `b`, in place:

      threshold = max(logits[b, :]) + log(min_p[idx_mapping[b]])      # in fp32
      logits[b, v] = -inf where logits[b, v] < threshold

  Other logits keep their values. So a `min_p` of 0 leaves the row alone, and 1 keeps only its maxima.
inputs:
  logits: "[batch, vocab]; may hold -inf"
  idx_mapping: "[batch] int32, each row's request slot; a request with draft tokens has several rows"
  min_p: "[max_requests] float32, in [0, 1]"
layouts:
  logits: [0]
  idx_mapping: contiguous
  min_p: contiguous
outputs:
  logits: {about: the filtered logits, tolerance: exact}
preconditions:
  - Every row has a finite logit.
  - No logit but the maximum lies within about 1e-3 of its threshold, so fp32 rounding decides nothing.
work:
  vector_flops: 2 * vocab * min_p[idx_mapping].count_nonzero()
  bytes_read: 8 * batch + nbytes(logits[0]) * min_p[idx_mapping].count_nonzero()
  bytes_written: nbytes(logits[0]) * min_p[idx_mapping].count_nonzero()
cases:
  - {id: llama_vocab, batch: 3, max_requests: 8, vocab: 128256, dtype: float32}
  - {id: half_precision, batch: 33, max_requests: 64, vocab: 2048, dtype: bfloat16}
  - {id: one_request, batch: 1, max_requests: 4, vocab: 1023, dtype: float32}
  - {id: narrow, batch: 255, max_requests: 255, vocab: 127, dtype: float16}
  - {id: far_below_zero, batch: 127, max_requests: 128, vocab: 255, dtype: float32, shift: -300, scale: 10, pad: 65}
  - {id: tiny_values, batch: 7, max_requests: 16, vocab: 1025, dtype: float32, scale: 0.01, min_ps: [0.98, 1]}
  - {id: banned_tokens, batch: 9, max_requests: 16, vocab: 4099, dtype: float32, banned: true}
  - {id: draft_rows, batch: 30, max_requests: 8, drafts: 3, vocab: 1023, dtype: float32}
  - {id: views, batch: 9, max_requests: 16, vocab: 4099, dtype: float32, as_views: true}
performance:
  - {id: llama3_8b_decode, batch: 256, max_requests: 1024, vocab: 128256, dtype: float32, min_ps: [0.05, 0.1]}
  - {id: qwen3_32b_decode, batch: 64, max_requests: 256, vocab: 151936, dtype: float32}
between: {}
ranges:
  batch: {min: 1, max: 32}
  max_requests: {min: 32, max: 128}
  vocab: {min: 127, max: 10000}
  dtype: [float32, bfloat16, float16]
  scale: [1, 2, 8]
  shift: [0, 20, -20]
  pad: [0, 64]
  banned: [false, true]
  drafts: [0, 3]

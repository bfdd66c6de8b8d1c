schema_version: 1
title: Rank of a token among its logits
category: sampling
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/v1/worker/gpu/sample/logprob.py
  kernel: _ranks_kernel
callers: [vllm/v1/worker/gpu/sample/logprob.py:184]
semantics: |
  Count the tokens that are at least as likely as the chosen one. The sole best token has rank 1, and ties count:

      output[b] = sum(logits[b, :] >= logits[b, token_ids[b]])
inputs:
  logits: "[batch, vocab] float32, bfloat16 or float16; may hold -inf"
  token_ids: "[batch] int64, each in [0, vocab)"
layouts:
  logits: rows
  token_ids: contiguous
outputs:
  output: {about: the ranks, shape: token_ids.shape, dtype: int64, tolerance: exact}
preconditions:
  - The chosen token's logit is finite. For -inf, upstream would also count the padding of its last tile.
  - "`logits` spans fewer than 2^31 elements."
notes:
  - Upstream's launcher also finds the best tokens and their log-probabilities. The task is its last kernel alone.
work:
  vector_flops: batch * vocab
  bytes_read: nbytes(logits, token_ids)
  bytes_written: nbytes(output)
cases:
  - {id: llama_vocab, batch: 4, vocab: 128256, dtype: bfloat16}
  - {id: processed_logits, batch: 9, vocab: 16385, dtype: float32, banned: true}
  - {id: one_request, batch: 1, vocab: 8192, dtype: float32}
  - {id: narrow, batch: 255, vocab: 127, dtype: float16}
  - {id: many_ties, batch: 31, vocab: 8191, dtype: bfloat16, shift: -300}
  - {id: close_values, batch: 7, vocab: 50257, dtype: float32, shift: 20, scale: 0.01}
  - {id: padded_vocabulary, batch: 63, vocab: 4099, dtype: bfloat16, as_views: true}
performance:
  - {id: llama3_8b_decode, batch: 256, vocab: 128256, dtype: float32}
  - {id: qwen3_prompt_logprobs, batch: 512, vocab: 151936, dtype: bfloat16}
between: {}
ranges:
  batch: {min: 1, max: 64}
  vocab: {min: 127, max: 20000}
  dtype: [float32, bfloat16, float16]
  scale: [0.1, 2, 8]
  shift: [0, 20, -20]
  banned: [false, true]
metamorphic:
  - {permute: {logits: 0, token_ids: 0, output: 0}}

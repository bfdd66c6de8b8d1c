schema_version: 1
title: Top-k tokens with the log-sum-exp
category: sampling
upstream:
  package: sglang
  version: 1.0.1
  path: sglang/srt/layers/logsumexp.py
  kernel: _row_logsumexp_topk_kernel
  launcher: row_logsumexp_topk
callers: [sglang/srt/layers/logprob_processor.py:921]
semantics: |
  For each row `b` of logits, find the `k` most likely tokens, and the two terms that turn a logit into a
  log-probability:

      out_max[b] = max(x[b])
      out_log_sum[b] = log(sum(exp(x[b] - out_max[b])))
      top_idx[b] = the first k tokens v, in order of falling x[b, v]
      top_vals[b, j] = x[b, top_idx[b, j]]

  Among equal logits the lower token comes first. That holds for -inf too, so a row with fewer than `k` finite logits
  goes on with its lowest other tokens, and no token appears twice.
inputs:
  x: "[rows, vocab] float32; may hold -inf and many equal values. `rows` may be 0"
  k: int, from 1 to 8, and at most vocab
layouts:
  x: contiguous
outputs:
  out_max: {about: each row's largest logit, shape: "x.shape[:1]", dtype: float32, tolerance: exact}
  out_log_sum: {about: the log-sum-exp less that logit, shape: "x.shape[:1]", dtype: float32, tolerance: elementwise}
  top_vals: {about: the largest logits, shape: "(x.shape[0], k)", dtype: float32, tolerance: exact}
  top_idx: {about: their tokens, shape: "(x.shape[0], k)", dtype: int64, tolerance: exact}
preconditions:
  - Every row has a finite logit, and none is NaN or +inf.
  - No row has -0 among the values that decide its top `k`. Upstream does not always treat -0 and 0 as a tie.
  - "`x` has fewer than 2^31 elements."
notes:
  - >-
    The engine calls this for the log-probabilities of a prompt, on up to 2048 rows at a time by default. A chunk in
    which no token needs them gives an empty `x`.
  - >-
    Upstream reads each row once, and keeps its best tokens as sorted 64-bit keys of value and index. A port may
    select them in any way.
work:
  vector_flops: 4 * x.numel()
  bytes_read: nbytes(x)
  bytes_written: nbytes(out_max, out_log_sum, top_vals, top_idx)
cases:
  - {id: qwen3_top5, rows: 5, vocab: 151936, k: 5, step: 0.0625, masked: 267}
  - {id: gpt_oss_top1, rows: 3, vocab: 201088, k: 1, scale: 1, step: 1}
  - {id: one_row, rows: 1, vocab: 32768, k: 8, scale: 1}
  - {id: neighbours, rows: 15, vocab: 32769, k: 8, neighbours: true}
  - {id: many_ties, rows: 15, vocab: 50257, k: 5, scale: 1, step: 1}
  - {id: rising_far_below_zero, rows: 7, vocab: 65537, k: 8, scale: 0.1, slope: 8, shift: -300}
  - {id: few_finite, rows: 18, vocab: 40001, k: 8, few: true}
  - {id: narrow_large_values, rows: 127, vocab: 127, k: 2, shift: 300}
  - {id: no_rows, rows: 0, vocab: 32768, k: 5}
performance:
  - {id: llama3_8b_prompt_top5, rows: 256, vocab: 128256, k: 5, step: 0.0625}
  - {id: qwen3_32b_prompt_top1, rows: 192, vocab: 151936, k: 1, step: 0.0625}
between: {}
ranges:
  rows: {min: 4, max: 16}
  vocab: {min: 1000, max: 50000}
  k: {min: 1, max: 8}
  scale: [0.5, 3]
  shift: [0, 100, -100]
  step: [0, 0.25]
  masked: [0, 100]
  neighbours: [false, true]
metamorphic:
  - {permute: {x: 0, out_max: 0, out_log_sum: 0, top_vals: 0, top_idx: 0}}

schema_version: 1
title: Draw the token that follows the accepted drafts
category: spec_decode
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/v1/worker/gpu/spec_decode/rejection_sampler_utils.py
  kernel: _resample_kernel
callers: [vllm/v1/worker/gpu/spec_decode/rejection_sampler_utils.py:1445]
semantics: |
  Request `b` owns the rows from `cu_num_logits[b]` up to `cu_num_logits[b + 1]`: one for each draft, and then a
  bonus row. It has accepted `a = rejected_step[b]` drafts, and draws its next token from the row
  `t = cu_num_logits[b] + a`, with the slot `r = expanded_idx_mapping[t]`. Unless `t` is the bonus row, the token
  `d = draft_sampled[t + 1]` was rejected.

  If `temperature[r]` is 0, the bonus row gives `output[b] = argmax(target_logits[t])`, and the lowest token wins a
  tie. For any other row of such a request, `output[b]` is unspecified. Otherwise, for each token `v`:

      if t is the bonus row, or d is -1:
          score[v] = target_logits[t, v]
      elif draft_logits is None:
          score[v] = -inf if v == d else target_logits[t, v]
      else:
          p = exp(target_logits[t, v] - target_rejected_logsumexp[b])
          p *= exp(cumulative_log_p[t - 1])                     # only when it is given and a > 0
          q = exp(draft_logits[row, a, v] / draft_temperature[r] - draft_rejected_logsumexp[b])
          score[v] = log(max(p - q, 0))

      u = (hash(lo(seed[r]), hi(seed[r]), pos[t], v) + 0.5) / 2 ** 32
      noise[v] = -log(-log(max(1 - u, 2 ** -24)))
      output[b] = argmax(score + noise)

  Here `row` is `draft_logits_row_mapping[r]`, or `r` without a mapping, and `q` is 0 for `v >= draft_vocab`.
  `lo` and `hi` are the halves of a 64-bit value in two's complement. `hash` is the 32-bit MurmurHash3 of its four
  words. All words are unsigned and wrap, and `rotl` rotates to the left:

      h = 0
      for each word:
          h = rotl(h ^ (rotl(word * 0xCC9E2D51, 15) * 0x1B873593), 13) * 5 + 0xE6546B64
      h ^= 16
      h = (h ^ (h >> 16)) * 0x85EBCA6B
      h = (h ^ (h >> 13)) * 0xC2B2AE35
      return h ^ (h >> 16)
inputs:
  target_logits: "[rows, vocab] float32 or bfloat16, already divided by the temperature; may hold -inf"
  target_rejected_logsumexp: "[batch] float32, set only where the formula reads it"
  draft_logits: "[cache_rows, steps, draft_vocab] float32 or bfloat16, with draft_vocab <= vocab; may hold -inf. Or None"
  draft_logits_row_mapping: "[max_requests] int32, not negative for the requests of the batch; or None"
  draft_rejected_logsumexp: like target_rejected_logsumexp
  rejected_step: "[batch] int32, from 0 to the request's number of drafts"
  cu_num_logits: "[batch + 1] int32, from 0"
  expanded_idx_mapping: "[rows] int64, each row's request slot, not negative"
  draft_sampled: "[rows] int32; -1 is a placeholder"
  temperature: "[max_requests] float32, not negative"
  draft_temperature: "[max_requests] float32, positive where temperature is"
  seed: "[max_requests] int64, any value"
  pos: "[rows] int64"
  cumulative_log_p: "[rows] float32, not positive, when the drafts were verified as a block; or None"
  skip_masked_vocab_blocks: bool, a hint that many logits may be -inf; it does not change the result
layouts:
  target_logits: rows
  target_rejected_logsumexp: contiguous
  draft_logits: contiguous
  draft_logits_row_mapping: contiguous
  draft_rejected_logsumexp: contiguous
  rejected_step: contiguous
  cu_num_logits: contiguous
  expanded_idx_mapping: contiguous
  draft_sampled: contiguous
  temperature: contiguous
  draft_temperature: contiguous
  seed: contiguous
  pos: contiguous
  cumulative_log_p: contiguous
pool:
  caches: [draft_logits]
  indices: {draft_logits_row_mapping: 1}
outputs:
  output: {about: the drawn tokens, shape: rejected_step.shape, dtype: int64, tolerance: exact}
finishing_ops: [argmax, gather]
preconditions:
  - "`0 <= pos < 2 ** 31`, and `target_logits` spans fewer than 2^31 elements."
  - Every row of logits has a finite one, and none is NaN.
notes:
  - >-
    The winners have a tiny `u`, for which `1 - u` is too coarse in fp32. Take `log(1 - u)` with `log1p` or a series.
  - >-
    A request is not compared if no score is finite, or if its winner could change when `p` and `q` move by a relative
    1e-4 and `u` by a relative 2^-22. Greedy bonus rows are always compared.
  - >-
    Upstream's kernel finds the best token of each block of 1024, and a later kernel picks among those. The task gives
    the pick, which a port may make with argmax and gather. Watermarking and fp64 noise are left out.
work:
  vector_flops: sum(6 * int(finite.sum()) for finite, is_sampled, _ in drawn_rows(inputs) if is_sampled)
  bytes_read: >-
    20 * batch + sum(nbytes(target_logits[0]) + 32 + draft_bytes for _, _, draft_bytes in drawn_rows(inputs))
  bytes_written: nbytes(output)
cases:
  - {id: llama_eagle, batch: 4, max_requests: 8, drafts: 3, fewest: 3, vocab: 128256, dtype: float32, temperatures: [0.7, 1]}
  - {id: no_draft_logits, batch: 127, max_requests: 128, drafts: 4, vocab: 2047, dtype: float32, placeholders: 0.2, banned: true}
  - {id: greedy_ties, batch: 63, max_requests: 64, drafts: 1, vocab: 3073, dtype: bfloat16, temperatures: [0]}
  - {id: draft_logits, batch: 255, max_requests: 300, drafts: 3, vocab: 1025, dtype: float32, draft_dtype: bfloat16, narrower: 200, placeholders: 0.2}
  - {id: block_rule, batch: 127, max_requests: 128, drafts: 5, fewest: 2, vocab: 2500, dtype: float32, draft_dtype: float32, as_block: true, sharded: true, banned: true}
  - {id: views, batch: 31, max_requests: 40, drafts: 2, vocab: 4099, dtype: bfloat16, draft_dtype: bfloat16, as_views: true}
  - {id: smallest_uniform, batch: 31, max_requests: 32, drafts: 2, vocab: 1024, dtype: float32, zero_draw: true}
  - {id: close_races, batch: 511, max_requests: 512, drafts: 1, vocab: 512, dtype: float32, temperatures: [1], close: true}
  - {id: far_cache, batch: 31, max_requests: 64, drafts: 3, fewest: 3, vocab: 1024, dtype: float32, draft_dtype: bfloat16, sharded: true, far: true}
performance:
  - {id: llama3_8b_eagle, batch: 64, max_requests: 256, drafts: 3, fewest: 3, vocab: 128256, dtype: float32, temperatures: [0.6, 1]}
  - {id: qwen3_32b_draft_logits, batch: 32, max_requests: 32, drafts: 4, fewest: 4, vocab: 151936, dtype: float32, draft_dtype: bfloat16, temperatures: [0.6, 1]}
between: {}
ranges:
  batch: {min: 8, max: 32}
  max_requests: {min: 32, max: 64}
  drafts: {min: 1, max: 6}
  vocab: {min: 512, max: 8192}
  dtype: [float32, bfloat16]
  draft_dtype: [null, bfloat16, float32]
  as_block: [false, false, true]
  sharded: [false, true]
  narrower: [0, 31]
  banned: [false, true]
  placeholders: [0, 0.2]

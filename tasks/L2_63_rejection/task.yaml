schema_version: 1
title: Accept or reject chains of draft tokens
category: spec_decode
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/v1/worker/gpu/spec_decode/rejection_sampler_utils.py
  kernel: _rejection_kernel
callers: [vllm/v1/worker/gpu/spec_decode/rejection_sampler_utils.py:1388]
semantics: |
  Request `b`, with the slot `r = idx_mapping[b]`, owns the rows from `cu_num_logits[b]` up to `cu_num_logits[b + 1]`:
  one for each of its `n` drafts, and a last one that is not used here. Draft `i` is judged on the row
  `t = cu_num_logits[b] + i`, and its token is `d[i] = draft_sampled[t + 1]`. A token of -1 is a placeholder, and `m`
  is the number of drafts before the first one. The result is a count `a` of accepted drafts:

      num_accepted[b] = a
      sampled[b, :a] = d[:a]

  **Greedy**, when `temperature[r]` is 0. The best token of row `t` is `target_local_argmax[t, j]`, for the first
  `j` with the largest `target_local_max[t, j]`. Drafts are accepted while they are the best token. If `a < n`, then
  `sampled[b, a]` is the best token of that draft's row.

  The other two rules use the probabilities that the target and the drafter give to draft `i`:

      target_lse[i] = log(sum(target_local_sumexp[t] * exp(target_local_max[t])))     # draft_lse likewise
      p[i] = exp(target_logits[t, d[i]] - target_lse[i])
      q[i] = exp(draft_logits[row, i, d[i]] / draft_temperature[r] - draft_lse[i])    # 1 without draft_logits

  Here `row` is `draft_logits_row_mapping[r]`, or `r` without a mapping.

  **One by one**, when `cumulative_log_p` is None. The first `m` drafts are accepted while
  `p[i] > uniform(seed[r], pos[t]) * q[i]`.

  **As a block**, otherwise. `a` is 1 + the last `i < m` with `uniform(seed[r] ^ (i << 32), pos[t]) <= h[i]`, or 0 if
  there is none:

      c = exp(cumulative_log_p[t])
      mass = sum(local_residual_mass[t + 1]), or c * (1 - p[i + 1]) without draft_logits
      h[i] = c if i == m - 1 else mass / (mass + 1 - c)         # 1 where this divisor is not positive

  With `draft_logits`, a request that is not greedy and has `a < m` also gets
  `target_rejected_logsumexp[b] = target_lse[a]` and `draft_rejected_logsumexp[b] = draft_lse[a]`.
  All other elements of the outputs are unspecified.

  `uniform(key, counter)` comes from Philox4x32-10. All words are unsigned 32-bit and wrap, and `hi` and `lo` are the
  halves of a 64-bit value:

      k0, k1 = lo(key), hi(key)                     # a negative key in two's complement
      c0, c1, c2, c3 = counter, 0, 0, 0
      repeat 10 times:
          y, z = 0xD2511F53 * c0, 0xCD9E8D57 * c2   # 64-bit products
          c0, c1, c2, c3 = hi(z) ^ c1 ^ k0, lo(z), hi(y) ^ c3 ^ k1, lo(y)
          k0, k1 = k0 + 0x9E3779B9, k1 + 0xBB67AE85
      x = c0, read as a signed int32
      return max(x if x >= 0 else -x - 1, 1) * 4.6566127342e-10

  With an int32 counter, this is `tl.rand(key, counter)`, raised to at least 4.6566127342e-10.
inputs:
  target_logits: "[rows, vocab] float32 or bfloat16, already divided by the temperature; may hold -inf"
  target_local_argmax: "[rows, blocks] int64, the first best token in each block of the vocabulary; set only for greedy drafts"
  target_local_max: "[rows, blocks] float32, each block's largest logit, which may be -inf; set only for drafts"
  target_local_sumexp: "[rows, blocks] float32, each block's sum of exp(logit - its largest), or 0; set only for drafts that are not greedy"
  draft_sampled: "[rows] int32; a draft may be -1"
  draft_logits: "[cache_rows, num_speculative_steps, draft_vocab] float32 or bfloat16, with draft_vocab <= vocab; or None"
  draft_logits_row_mapping: "[max_requests] int32, not negative for the requests of the batch; or None"
  draft_local_max: like target_local_max, for the draft logits over their temperature, and set only where the sums are; None without draft_logits
  draft_local_sumexp: like target_local_sumexp; None without draft_logits
  cu_num_logits: "[batch + 1] int32, from 0"
  idx_mapping: "[batch] int64, distinct"
  temperature: "[max_requests] float32, not negative"
  draft_temperature: "[max_requests] float32, positive where temperature is"
  seed: "[max_requests] int64, any value"
  pos: "[rows] int64"
  cumulative_log_p: "[rows] float32, not positive, and may be -inf; set only for drafts that are not greedy. Or None"
  local_residual_mass: "[rows, blocks] float32, set only where the rule reads it; None without cumulative_log_p or draft_logits"
  num_speculative_steps: int, the most drafts that a request may have
layouts:
  target_logits: rows
  target_local_argmax: contiguous
  target_local_max: contiguous
  target_local_sumexp: contiguous
  draft_sampled: contiguous
  draft_logits: contiguous
  draft_logits_row_mapping: contiguous
  draft_local_max: contiguous
  draft_local_sumexp: contiguous
  cu_num_logits: contiguous
  idx_mapping: contiguous
  temperature: contiguous
  draft_temperature: contiguous
  seed: contiguous
  pos: contiguous
  cumulative_log_p: contiguous
  local_residual_mass: contiguous
pool:
  caches: [draft_logits]
  indices: {draft_logits_row_mapping: 1}
outputs:
  sampled: {about: the tokens that each request emits so far, shape: "len(idx_mapping), num_speculative_steps + 1", dtype: int64, tolerance: exact}
  num_accepted: {about: how many drafts were accepted, shape: idx_mapping.shape, dtype: int32, tolerance: exact}
  target_rejected_logsumexp: {about: the target's normaliser at the rejected draft, shape: idx_mapping.shape, dtype: float32, tolerance: elementwise, when: draft_logits is not None}
  draft_rejected_logsumexp: {about: the drafter's, shape: idx_mapping.shape, dtype: float32, tolerance: elementwise, when: draft_logits is not None}
preconditions:
  - "`0 <= pos < 2 ** 31`, and `target_logits` spans fewer than 2^31 elements."
  - Every row of logits has a finite one, and none is NaN. A draft's own draft logit is finite. There are at most 32 blocks.
notes:
  - A request is not compared if one of its uniform numbers lies within a relative 1e-4 or so of its bound, or more where `h` is a quotient of small differences.
  - >-
    Cast `pos` to int32 before `tl.rand`. Given an int64 counter, Triton 3.2 switches to the 64-bit Philox,
    which is another stream.
  - >-
    Upstream's launcher also computes the statistics of each block of 8192 tokens, and draws the token that follows
    the accepted ones. The task is the kernel between those. Its synthetic and entropy-gated ("fly") modes are left out.
work:
  bytes_read: >-
    sum(verdict.bytes_read for verdict in verdicts(inputs))
    + (20 if draft_logits is None else 24) * batch + 4 * (len(draft_sampled) - batch)
  bytes_written: sum(8 * verdict.tried + 12 for verdict in verdicts(inputs))
cases:
  - {id: llama_eagle, batch: 4, max_requests: 8, drafts: 3, fewest: 3, vocab: 128256, dtype: float32}
  - {id: greedy, batch: 127, max_requests: 128, drafts: 5, vocab: 1000, block: 54, dtype: bfloat16, temperatures: [0], placeholders: 0.2}
  - {id: no_draft_logits, batch: 255, max_requests: 255, drafts: 4, vocab: 255, block: 16, dtype: float32, banned: true, placeholders: 0.2}
  - {id: draft_logits, batch: 255, max_requests: 300, drafts: 4, vocab: 255, block: 14, dtype: float32, draft_dtype: bfloat16, narrower: 9, placeholders: 0.2}
  - {id: block_rule, batch: 255, max_requests: 256, drafts: 7, vocab: 255, block: 14, dtype: float32, draft_dtype: float32, as_block: true, sharded: true, placeholders: 0.2}
  - {id: block_rule_no_draft_logits, batch: 255, max_requests: 256, drafts: 5, vocab: 255, block: 14, dtype: float32, as_block: true, banned: true, placeholders: 0.2}
  - {id: one_block_views, batch: 31, max_requests: 40, drafts: 1, vocab: 4099, dtype: bfloat16, draft_dtype: bfloat16, as_views: true}
  - {id: uniform_of_zero, batch: 63, max_requests: 64, drafts: 4, vocab: 255, block: 16, dtype: float32, zero_draw: true}
  - {id: far_cache, batch: 15, max_requests: 64, drafts: 3, vocab: 1000, block: 54, dtype: float32, draft_dtype: bfloat16, sharded: true, far: true}
performance:
  - {id: llama3_8b_eagle, batch: 128, max_requests: 256, drafts: 3, fewest: 3, vocab: 128256, dtype: bfloat16}
  - {id: qwen3_32b_draft_logits, batch: 32, max_requests: 32, drafts: 4, fewest: 4, vocab: 151936, dtype: float32, draft_dtype: bfloat16, temperatures: [0.6, 1]}
between: {}
ranges:
  batch: {min: 8, max: 32}
  max_requests: {min: 32, max: 64}
  drafts: {min: 1, max: 8}
  vocab: {min: 300, max: 2048}
  block: [64, 8192]
  dtype: [float32, bfloat16]
  draft_dtype: [null, bfloat16, float32]
  as_block: [false, false, true]
  sharded: [false, true]
  narrower: [0, 31]
  banned: [false, true]
  placeholders: [0, 0.2]

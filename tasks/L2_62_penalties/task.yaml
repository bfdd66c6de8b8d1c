schema_version: 1
title: Repetition penalties with draft tokens
category: sampling
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/v1/worker/gpu/sample/penalties.py
  kernel: _penalties_kernel
  launcher: apply_penalties
callers: [vllm/v1/worker/gpu/sample/penalties.py:90]
semantics: |
  A request has one row of logits, and one more for each of its draft tokens. The drafts that come before a row
  count as if they had been generated. For each row `t` and each token `v`, in place:

      r, place = expanded_idx_mapping[t], expanded_local_pos[t]
      drafts = token_ids[t - place + 1 : t + 1]                 # none when place is 0
      count = output_bin_counts[r, v] + sum(drafts == v)
      in_prompt = (prompt_bin_mask[r, v // 32] >> (v % 32)) & 1
      x = logits[t, v]
      if in_prompt or count > 0:
          x = x / repetition_penalty[r] if x > 0 else x * repetition_penalty[r]
      logits[t, v] = x - frequency_penalty[r] * count - presence_penalty[r] * (count > 0)

  A row whose three penalties are all off keeps its bits.
inputs:
  logits: "[rows, vocab] float32; may hold -inf"
  expanded_idx_mapping: "[rows] int64, each row's request slot; the rows of a request are neighbours"
  token_ids: "[rows] int32, the token that the model read to make each row; a draft may repeat, or be -1 for none"
  expanded_local_pos: "[rows] int32, counting 0, 1, 2, ... within each request"
  repetition_penalty: "[max_requests] float32, positive; 1 is off"
  frequency_penalty: "[max_requests] float32; 0 is off"
  presence_penalty: "[max_requests] float32; 0 is off"
  prompt_bin_mask: "[max_requests, ceil(vocab / 32)] int32, a bit for each token; those past vocab mean nothing"
  output_bin_counts: "[max_requests, vocab] int32, how often each token was generated"
layouts:
  logits: contiguous
  expanded_idx_mapping: contiguous
  token_ids: contiguous
  expanded_local_pos: contiguous
  repetition_penalty: contiguous
  frequency_penalty: contiguous
  presence_penalty: contiguous
  prompt_bin_mask: contiguous
  output_bin_counts: contiguous
outputs:
  logits: {about: the penalised logits, tolerance: elementwise}
preconditions:
  - "`logits` and `output_bin_counts` have fewer than 2^31 elements each."
work:
  vector_flops: >-
    vocab * (4 * active(inputs, 'frequency_penalty', 'presence_penalty').sum()
    + 2 * active(inputs, 'repetition_penalty').sum())
  bytes_read: >-
    nbytes(expanded_idx_mapping) + 12 * batch + (nbytes(logits[0]) + 8) * active(inputs, *PENALTIES).sum()
    + 4 * vocab * distinct(expanded_idx_mapping[active(inputs, *PENALTIES)])
    + nbytes(prompt_bin_mask[0]) * distinct(expanded_idx_mapping[active(inputs, 'repetition_penalty')])
  bytes_written: nbytes(logits[0]) * active(inputs, *PENALTIES).sum()
cases:
  - {id: llama_vocab, batch: 3, max_requests: 4, vocab: 128256, mixed: false}
  - {id: eagle_drafts, batch: 7, max_requests: 16, vocab: 16385, drafts: 3, fewest: 3, mixed: false}
  - {id: one_request, batch: 1, max_requests: 1, vocab: 8192, drafts: 1, mixed: false}
  - {id: every_mix, batch: 127, max_requests: 127, vocab: 127, drafts: 4}
  - {id: repeated_drafts, batch: 9, max_requests: 16, vocab: 1023, drafts: 16, choices: 3, mixed: false}
  - {id: large_values, batch: 31, max_requests: 40, vocab: 255, drafts: 2, scale: 30}
  - {id: banned_tokens, batch: 17, max_requests: 32, vocab: 4099, drafts: 5, banned: true}
performance:
  - {id: llama3_8b_decode, batch: 128, max_requests: 128, vocab: 128256, mixed: false}
  - {id: qwen3_32b_eagle, batch: 32, max_requests: 64, vocab: 151936, drafts: 3, fewest: 3, mixed: false}
between: {}
ranges:
  batch: {min: 4, max: 24}
  max_requests: {min: 24, max: 48}
  vocab: {min: 127, max: 12000}
  drafts: {min: 0, max: 5}
  choices: [3, 1000]
  mixed: [true, false]
  scale: [0.5, 2, 10]
  banned: [false, true]

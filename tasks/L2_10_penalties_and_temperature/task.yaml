schema_version: 1
version: 2
title: Repetition penalties and temperature
category: sampling
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/worker/gpu/sample/penalties.py
  kernel: _penalties_and_temperature_kernel
  launcher: apply_penalties_and_temperature
callers: [vllm/v1/worker/gpu/sample/sampler.py:71]
semantics: |
  For each row `b` with `r = idx_mapping[b]`, and each token `v`, in fp32 and in place:

      x = logits[b, v]
      count = output_bin_counts[r, v]
      in_prompt = (prompt_bin_mask[r, v // 32] >> (v % 32)) & 1
      if in_prompt or count > 0:
          x = x / repetition_penalty[r] if x > 0 else x * repetition_penalty[r]
      x -= frequency_penalty[r] * count + presence_penalty[r] * (count > 0)
      logits[b, v] = x / (temperature[r] if temperature[r] != 0 else 1)

  A row whose four settings are all off keeps its bits.
inputs:
  logits: "[batch, vocab]; may hold -inf"
  idx_mapping: "[batch] int32, each row's request slot; a request with draft tokens has several rows"
  repetition_penalty: "[max_requests] float32, positive; 1 is off"
  frequency_penalty: "[max_requests] float32; 0 is off"
  presence_penalty: "[max_requests] float32; 0 is off"
  temperature: "[max_requests] float32, not negative; 0 (greedy) and 1 are off"
  prompt_bin_mask: "[max_requests, ceil(vocab / 32)] int32, a bit for each token; those past vocab mean nothing"
  output_bin_counts: "[max_requests, vocab] int32, how often each token was generated"
layouts:
  logits: [0]
  idx_mapping: contiguous
  repetition_penalty: contiguous
  frequency_penalty: contiguous
  presence_penalty: contiguous
  temperature: contiguous
  prompt_bin_mask: contiguous
  output_bin_counts: contiguous
outputs:
  logits: {about: the penalised and scaled logits, tolerance: elementwise}
notes:
  - All inputs but the logits are fields of upstream's `sampling_metadata`.
  - >-
    When the engine warms up, all three penalties are off, and `prompt_bin_mask` and `output_bin_counts` are placeholders
    of shape [max_requests, 2]. So read them only for a row that has a penalty.
work:
  vector_flops: >-
    vocab * (active(inputs, 'temperature').sum()
    + 4 * active(inputs, 'frequency_penalty', 'presence_penalty').sum()
    + 2 * active(inputs, 'repetition_penalty').sum())
  bytes_read: >-
    20 * batch + nbytes(logits[0]) * active(inputs, *SETTINGS).sum()
    + 4 * vocab * distinct(idx_mapping[active(inputs, 'repetition_penalty', 'frequency_penalty', 'presence_penalty')])
    + nbytes(prompt_bin_mask[0]) * distinct(idx_mapping[active(inputs, 'repetition_penalty')])
  bytes_written: nbytes(logits[0]) * active(inputs, *SETTINGS).sum()
cases:
  - {id: llama_vocab, batch: 3, max_requests: 4, vocab: 128256, dtype: float32, mixed: false}
  - {id: half_precision, batch: 17, max_requests: 32, vocab: 8193, dtype: bfloat16}
  - {id: one_request, batch: 1, max_requests: 1, vocab: 1023, dtype: float32}
  - {id: every_mix, batch: 255, max_requests: 255, vocab: 127, dtype: float16}
  - {id: temperature_only, batch: 15, max_requests: 16, vocab: 2048, dtype: float32, penalties: false, scale: 1e-3}
  - {id: large_values, batch: 31, max_requests: 40, vocab: 255, dtype: float32, scale: 100, pad: 65}
  - {id: banned_tokens, batch: 9, max_requests: 16, vocab: 4099, dtype: float32, banned: true}
  - {id: draft_rows, batch: 30, max_requests: 8, drafts: 3, vocab: 1023, dtype: float32}
  - {id: warm_up, batch: 15, max_requests: 15, vocab: 2048, dtype: float32, penalties: false, placeholders: true}
  - {id: views, batch: 9, max_requests: 16, vocab: 4099, dtype: float32, as_views: true}
performance:
  - {id: llama3_8b_penalties, batch: 256, max_requests: 256, vocab: 128256, dtype: float32, mixed: false}
  - {id: qwen3_32b_temperature, batch: 64, max_requests: 128, vocab: 151936, dtype: float32, mixed: false, penalties: false}
between: {}
ranges:
  batch: {min: 1, max: 24}
  max_requests: {min: 24, max: 48}
  vocab: {min: 127, max: 12000}
  dtype: [float32, bfloat16, float16]
  mixed: [true, false]
  scale: [0.5, 2, 10]
  pad: [0, 64]
  banned: [false, true]
  drafts: [0, 3]

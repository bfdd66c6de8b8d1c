schema_version: 1
version: 2
title: Allowed tokens, logit bias and minimum length
category: sampling
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/worker/gpu/sample/logit_bias.py
  kernel: _bias_kernel
  launcher: apply_logit_bias
not_called: No model runner creates the `LogitBiasState` that holds its tables.
semantics: |
  Three edits to each row `b` of the logits, in place and in this order, with `r = idx_mapping[b]`:

      allowed = allowed_token_ids[r, :num_allowed_token_ids[r]]
      if allowed is not empty:
          logits[b, v] = -inf for every v that is not in allowed
      n = num_logit_bias[r]
      logits[b, logit_bias_token_ids[r, :n]] += logit_bias[r, :n]      # in fp32
      if pos[b] < min_lens[r]:
          logits[b, stop_token_ids[r, :num_stop_token_ids[r]]] = -inf

  Every other logit keeps its bits.
inputs:
  logits: "[batch, vocab]"
  idx_mapping: "[batch] int32, each row's request slot"
  pos: "[batch] int64, the position of the row's token in its sequence"
  num_allowed_token_ids: "[max_requests] int32; 0 allows every token"
  allowed_token_ids: "[max_requests, max_allowed] int32"
  num_logit_bias: "[max_requests] int32"
  logit_bias_token_ids: "[max_requests, max_biased] int32"
  logit_bias: "[max_requests, max_biased] float32"
  min_lens: "[max_requests] int32"
  num_stop_token_ids: "[max_requests] int32"
  stop_token_ids: "[max_requests, max_stops] int32"
layouts:
  logits: [0]
  idx_mapping: contiguous
  pos: contiguous
  num_allowed_token_ids: contiguous
  allowed_token_ids: contiguous
  num_logit_bias: contiguous
  logit_bias_token_ids: contiguous
  logit_bias: contiguous
  min_lens: contiguous
  num_stop_token_ids: contiguous
  stop_token_ids: contiguous
outputs:
  logits: {about: the edited logits, tolerance: elementwise}
preconditions:
  - A list has at most 1024 entries. Only the allowed list may hold a token twice, but a token may be in several lists.
notes:
  - Entries past a list's count are left over from earlier requests, and must be ignored.
  - >-
    Upstream saves the allowed logits, fills the row and writes them back, with no barrier between the steps, so its
    threads race: on an H100 it failed the oracle in 7 of 9 cases. The task is the result of doing the steps in order.
work:
  vector_flops: num_logit_bias[idx_mapping].sum()
  bytes_read: nbytes(idx_mapping, pos) + 16 * batch + listed_bytes(inputs)[0]
  bytes_written: listed_bytes(inputs)[1]
cases:
  - {id: llama_vocab, batch: 6, max_requests: 8, vocab: 128256, dtype: float32}
  - {id: half_precision, batch: 33, max_requests: 64, vocab: 8193, dtype: bfloat16}
  - {id: one_request, batch: 1, max_requests: 4, vocab: 2048, dtype: float32}
  - {id: overlapping_lists, batch: 255, max_requests: 255, vocab: 127, dtype: float16, max_allowed: 60, max_biased: 100, max_stops: 20}
  - {id: nothing_restricted, batch: 127, max_requests: 128, vocab: 1025, dtype: float32, restrict: false, pad: 63}
  - {id: large_values, batch: 31, max_requests: 31, vocab: 1023, dtype: float32, max_allowed: 300, max_biased: 7, max_stops: 3, scale: 50}
  - {id: tiny_values, batch: 13, max_requests: 16, vocab: 4096, dtype: float32, scale: 1e-3, pad: 5}
  - {id: views, batch: 13, max_requests: 16, vocab: 4096, dtype: float32, as_views: true}
  - {id: allowed_twice, batch: 13, max_requests: 16, vocab: 4096, dtype: float32, repeats: true}
performance:
  - {id: llama3_8b_decode, batch: 256, max_requests: 1024, vocab: 128256, dtype: float32}
  - {id: qwen3_32b_decode, batch: 64, max_requests: 256, vocab: 151936, dtype: float32}
between: {}
ranges:
  batch: {min: 1, max: 32}
  max_requests: {min: 32, max: 64}
  vocab: {min: 1024, max: 20000}
  dtype: [float32, bfloat16, float16]
  max_allowed: [100, 1024]
  max_biased: [300, 1024]
  restrict: [true, false]
  pad: [0, 64]
  repeats: [false, true]

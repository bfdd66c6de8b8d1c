schema_version: 1
version: 2
title: Rejection sampling of draft tokens
category: sampling
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/sample/rejection_sampler.py
  kernel: rejection_random_sample_kernel
  launcher: rejection_sample
callers: [vllm/v1/sample/rejection_sampler.py:426, vllm/v1/worker/gpu_model_runner.py:2747]
semantics: |
  Request `b` owns the draft tokens from `cu_num_draft_tokens[b - 1]` (0 for the first) up to
  `cu_num_draft_tokens[b]`. Unless `is_greedy[b]`, go through them in order, with `t` the index in the batch and
  `i` the index in the request:

      token = draft_token_ids[t]
      q = 1 if draft_probs is None else draft_probs[t, token]
      if q > 0 and target_probs[t, token] / q >= uniform_probs[t]:
          output_token_ids[b, i] = token
      else:
          output_token_ids[b, i] = recovered_token_ids[t], and the request is done

  A request that rejects none of its `n` drafts, even if `n` is 0, gets `output_token_ids[b, n] = bonus_token_ids[b, 0]`.
  Everything else in `output_token_ids` keeps its value.
inputs:
  output_token_ids: "[batch, max_spec_len + 1] int32; -1, but for the rows of greedy requests, which are already filled"
  cu_num_draft_tokens: "[batch] int32, the running total of draft tokens, without a leading 0"
  draft_token_ids: "[tokens] int32"
  draft_probs: "[tokens, vocab] float32, or None"
  target_probs: "[tokens, vocab] float32"
  bonus_token_ids: "[batch, 1] int32"
  recovered_token_ids: "[tokens] int32, what replaces each draft if it is rejected"
  uniform_probs: "[tokens] float64, in [0, 1)"
  is_greedy: "[batch] bool"
  max_spec_len: int, the most drafts that a request has
layouts:
  output_token_ids: contiguous
  cu_num_draft_tokens: contiguous
  draft_token_ids: contiguous
  draft_probs: contiguous
  target_probs: contiguous
  bonus_token_ids: contiguous
  recovered_token_ids: contiguous
  uniform_probs: contiguous
  is_greedy: contiguous
outputs:
  output_token_ids: {about: the tokens that each request emits, tolerance: exact}
preconditions:
  - A ratio and its uniform number differ by a relative 1e-4 or more, unless both are exactly 0.
notes:
  - >-
    The 910B has no fp64, so pass `uniform_probs.view(torch.int64)` and make an fp32 from the bits in the kernel.
    Rounding or truncating to fp32 changes no result.
  - >-
    Upstream's launcher also serves the greedy requests, draws the uniform numbers and samples the recovered
    tokens. The task is its last kernel alone, and those results are inputs.
  - Serving always passes None for `draft_probs`, whatever the drafter. The launcher takes them, so some cases have them.
  - Even the largest call in serving reads only a few values for each draft, so its time is about that of one launch.
work:
  bytes_read: >-
    batch + sum(
    ((20 if has_probs else 16) * (kept.stop - kept.start + rejected) + 8 + 4 * bool(b and is_greedy[b - 1]))
    for b, kept, rejected in verdicts(inputs))
  bytes_written: sum(4 * (kept.stop - kept.start + 1) for _, kept, _ in verdicts(inputs))
cases:
  - {id: llama_eagle, batch: 4, max_spec_len: 3, shortest: 3, vocab: 128256}
  - {id: one_draft, batch: 1, max_spec_len: 1, vocab: 1023, has_probs: true}
  - {id: mixed_batch, batch: 255, max_spec_len: 5, vocab: 127, greedy: 60, has_probs: true}
  - {id: ngram_drafts, batch: 127, max_spec_len: 4, vocab: 255, greedy: 9}
  - {id: long_drafts, batch: 33, max_spec_len: 16, shortest: 8, vocab: 1023, has_probs: true}
  - {id: tiny_probabilities, batch: 63, max_spec_len: 3, vocab: 512, scale: 1e-12, has_probs: true}
  - {id: exact_zeros, batch: 127, max_spec_len: 2, vocab: 127, zeros: 0.25, has_probs: true}
  - {id: filtered_drafts, batch: 127, max_spec_len: 2, vocab: 127, zeros: 0.25}
performance:
  - {id: llama3_8b_eagle, batch: 128, max_spec_len: 3, shortest: 3, vocab: 128256}
  - {id: qwen3_32b_ngram, batch: 256, max_spec_len: 5, vocab: 151936, greedy: 32}
between: {}
ranges:
  batch: {min: 8, max: 64}
  max_spec_len: {min: 1, max: 8}
  vocab: {min: 127, max: 4096}
  greedy: {min: 0, max: 4}
  has_probs: [false, true]
  zeros: [0, 0.1]

schema_version: 1
version: 2
title: Prepare the EAGLE draft model's inputs
category: spec_decode
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/worker/gpu/spec_decode/eagle.py
  kernel: _prepare_eagle_inputs_kernel
  launcher: prepare_eagle_inputs
callers: [vllm/v1/worker/gpu/spec_decode/eagle.py:222]
semantics: |
  The draft model reads the target model's tokens shifted left by one, without those that were rejected, and
  with the next token at the end. For each request `b`:

      first = query_start_loc[b]
      last = query_start_loc[b + 1] - num_rejected[b] - 1
      eagle_input_ids[first:last] = target_input_ids[first + 1:last + 1]
      eagle_input_ids[last] = last_sampled[b, 0] if num_sampled[b] > 0 else next_prefill_tokens[b]
      eagle_positions[first:last + 1] = target_positions[first:last + 1]
      output[b] = last

  The rest of both buffers, the places of rejected tokens included, keeps its values.
inputs:
  eagle_input_ids: "[max_tokens] int32, with max_tokens >= padded_tokens"
  eagle_positions: "[max_tokens] int64"
  target_input_ids: "[padded_tokens] int32, with padded_tokens >= tokens; entries past tokens only fill a captured graph"
  target_positions: "[padded_tokens] int64"
  query_start_loc: "[batch + 1] int32, rising from 0 to tokens"
  num_sampled: "[batch] int32; 0 for a request in the middle of a chunked prefill"
  num_rejected: "[batch] int32"
  last_sampled: "[batch, 1] int64"
  next_prefill_tokens: "[batch] int32"
layouts:
  eagle_input_ids: contiguous
  eagle_positions: contiguous
  target_input_ids: contiguous
  target_positions: contiguous
  query_start_loc: contiguous
  num_sampled: contiguous
  num_rejected: contiguous
  last_sampled: contiguous
  next_prefill_tokens: contiguous
outputs:
  output: {about: the index of each request's last token, shape: num_sampled.shape, dtype: int64, tolerance: exact}
  eagle_input_ids: {about: the shifted tokens, tolerance: exact}
  eagle_positions: {about: their positions, tolerance: exact}
preconditions:
  - Every request keeps at least one token.
notes:
  - The `eagle_` tensors are fields of upstream's `input_buffers`, and the `target_` ones of its `input_batch`.
  - Even the largest call in serving moves under 1 MB, so its time is about that of one launch.
work:
  bytes_read: >-
    12 * (query_start_loc[-1] - num_rejected.sum()) + 4 * (num_sampled > 0).sum()
    + nbytes(query_start_loc, num_sampled, num_rejected)
  bytes_written: 12 * (query_start_loc[-1] - num_rejected.sum()) + nbytes(output)
cases:
  - {id: llama_verify, batch: 127, longest: 4, shortest: 4, spare: 100}
  - {id: one_token, batch: 1, longest: 1}
  - {id: mixed_batch, batch: 33, longest: 255, prefilling: 11, drafts: 7, spare: 7}
  - {id: long_prefills, batch: 5, longest: 3000, shortest: 1023, prefilling: 2}
  - {id: one_chunk, batch: 1, longest: 2049, prefilling: 1}
  - {id: no_drafts, batch: 17, longest: 1025, drafts: 0, prefilling: 3}
  - {id: short_queries, batch: 255, longest: 3, prefilling: 50}
  - {id: padded_graph, batch: 13, longest: 4, padding: 12, spare: 100}
performance:
  - {id: llama3_8b_eagle_verify, batch: 256, longest: 4, shortest: 4, spare: 7168}
  - {id: llama3_70b_eagle_prefill, batch: 8, longest: 4096, prefilling: 1}
between: {}
ranges:
  batch: {min: 4, max: 48}
  longest: [2, 5, 127, 1024, 2100]
  drafts: {min: 1, max: 7}
  prefilling: {min: 0, max: 3}
  spare: {min: 0, max: 100}
  padding: [0, 7]

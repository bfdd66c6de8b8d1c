schema_version: 1
version: 2
title: Causal convolution, one decode step
category: convolution
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/mamba/ops/causal_conv1d.py
  kernel: _causal_conv1d_update_kernel
  launcher: causal_conv1d_update
callers:
  - vllm/model_executor/layers/mamba/mamba_mixer2.py:837
  - vllm/model_executor/models/qwen3_next.py:553
  - vllm/model_executor/layers/kda.py:373
semantics: |
  Sequence `b` has the one token `x[b]`. In speculative decoding it has the rows from `query_start_loc[b]` up to
  `query_start_loc[b + 1]` instead. Its state is read from slot `source` and written to slot `target`:

      source = target = conv_state_indices[b]
      source = conv_state_indices[b, initial_state_idx[b]]                  # these two with prefix caching
      target = conv_state_indices[b, block_idx_last_scheduled_token[b]]

  A sequence whose `source` is `pad_slot_id` is skipped. Otherwise, for its `n` tokens and each channel `c`:

      start = num_accepted_tokens[b] - 1          # 0 without speculative decoding
      window = concat(conv_state[source, c, start : start + width - 1], tokens[:, c])
      y[t] = bias[c] + sum(weight[c, j] * window[t + j] for j in range(width))
      tokens[t, c] = y[t] * sigmoid(y[t])         # y[t] itself when activation is None
      conv_state[target, c, : width - 2 + n] = window[1:]

  The tokens are first cast to the dtype of `conv_state`. Everything else in `x` and `conv_state` keeps its bits.
inputs:
  x: "[tokens, dim]; in speculative decoding the last rows may belong to no sequence"
  conv_state: "[slots, dim, state_len] in the dtype of x, float32 or float16, with the strides (any, 1, dim)"
  weight: "[dim, width] in the dtype of x or float32"
  bias: "[dim] in the dtype of weight, or None"
  activation: '"silu", or None'
  pad_slot_id: int, always -1
  conv_state_indices: "[batch] int32, or [batch, blocks] with prefix caching"
  num_accepted_tokens: "[batch or more] int32, each from 1 to max_query_len; None without speculative decoding"
  query_start_loc: "[batch + 1 or more] int32; None without speculative decoding"
  max_query_len: int, no less than the tokens of any sequence; -1 without speculative decoding
  initial_state_idx: "[batch] int32; None without prefix caching"
  block_idx_last_scheduled_token: "[batch] int32; None without prefix caching"
layouts:
  x: [0]
  conv_state: described
  weight: contiguous
  bias: contiguous
  conv_state_indices: [0]
  num_accepted_tokens: contiguous
  query_start_loc: contiguous
  initial_state_idx: contiguous
  block_idx_last_scheduled_token: contiguous
pool:
  caches: [conv_state]
  indices: {conv_state_indices: 1}
outputs:
  x: {about: the convolved tokens, tolerance: reduction}
  conv_state: {about: the cache with the new inputs shifted in, tolerance: exact}
preconditions:
  - "`width` is 2, 3 or 4. `state_len` is at least `width - 1`, and in speculative decoding at least `width - 2 + max_query_len`."
  - Sequences may share a source, but none writes a slot that another reads or writes.
  - Only a skipped sequence can have no tokens, and only `conv_state` can span 2^31 elements or more.
  - Speculative decoding and prefix caching are not used together.
notes:
  - Upstream rounds each product to the wider dtype of `conv_state` and `weight` before it adds in fp32. A port need not.
  - Upstream keeps too short a state when `query_start_loc` comes without `num_accepted_tokens`. Serving never does that, and neither does the task.
  - With a cache of another dtype than `x`, upstream returns the tokens in a new tensor. A port always updates `x`.
  - Widths 5 and 6 and an `x` with three axes are left out.
work:
  vector_flops: (2 * width - 1 + has_bias + 4 * bool(activation)) * dim * real_tokens(conv_state_indices, query_start_loc)
  bytes_read: >-
    conv_state.itemsize * dim
    * (real_tokens(conv_state_indices, query_start_loc) + (width - 1) * states_read(conv_state_indices, initial_state_idx))
    + nbytes(weight, bias) + (12 if drafts else 4) * batch
  bytes_written: conv_state.itemsize * dim * (2 * real_tokens(conv_state_indices, query_start_loc) + (width - 2) * (batch - padded))
cases:
  - {id: mamba2_decode, batch: 9, dim: 5376, dtype: bfloat16, padded: 2, pad: 80}
  - {id: qwen3_next_speculative, batch: 17, dim: 1023, dtype: bfloat16, has_bias: false, drafts: 3, padded: 3}
  - {id: prefix_caching, batch: 31, dim: 257, dtype: float16, blocks: 4, padded: 1, scale: 30}
  - {id: lfm2_short_conv, batch: 127, dim: 255, dtype: bfloat16, width: 3, has_bias: false, activation: null, scale: 1e-6}
  - {id: one_sequence, batch: 1, dim: 127, dtype: float32}
  - {id: speculative_width_3, batch: 12, dim: 300, dtype: float32, width: 3, drafts: 2, pad: 20}
  - {id: speculative_width_2, batch: 7, dim: 64, dtype: float16, width: 2, drafts: 4}
  - {id: step_without_drafts, batch: 7, dim: 512, dtype: bfloat16, has_bias: false, spare: 2, padded: 1, as_views: true}
  - {id: padded_speculative_graph, batch: 8, dim: 512, dtype: bfloat16, has_bias: false, drafts: 3, padded: 2, captured: true, as_views: true}
  - {id: kimi_linear_float32_weights, batch: 5, dim: 512, dtype: bfloat16, weight_dtype: float32, has_bias: false}
  - {id: float32_cache, batch: 5, dim: 512, dtype: bfloat16, cache_dtype: float32, blocks: 3, padded: 1, as_views: true}
  - {id: float16_cache, batch: 5, dim: 512, dtype: bfloat16, cache_dtype: float16}
  - {id: far_states, batch: 5, dim: 512, dtype: bfloat16, blocks: 3, padded: 1, far: true}
performance:
  - {id: nemotron_h_8b_decode, batch: 256, dim: 10240, dtype: bfloat16, pad: 8320}
  - {id: qwen3_next_speculative_decode, batch: 128, dim: 8192, dtype: bfloat16, has_bias: false, drafts: 2}
between: {}
ranges:
  batch: {min: 3, max: 40}
  dim: {min: 64, max: 1100}
  dtype: [bfloat16, float16, float32]
  width: [2, 3, 4]
  has_bias: [true, false]
  activation: [silu, null]
  mode: [{drafts: 0}, {spare: 3}, {drafts: 1}, {drafts: 3, captured: true}, {blocks: 3}]
  padded: [0, 2]
  pad: [0, 48]
  weight_dtype: [null, null, float32]
  cache_dtype: [null, null, float32]

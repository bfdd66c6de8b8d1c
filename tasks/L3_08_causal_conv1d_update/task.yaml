schema_version: 1
title: Causal convolution, one decode step
category: convolution
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/mamba/ops/causal_conv1d.py
  kernel: _causal_conv1d_update_kernel
  launcher: causal_conv1d_update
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

  Everything else in `x` and `conv_state` keeps its bits.
inputs:
  x: "[tokens, dim]; each row is contiguous, but rows may lie further than dim apart"
  conv_state: "[slots, dim, state_len], of the dtype of x; the stride of dim is 1, and there are gaps between slots"
  weight: "[dim, width], contiguous"
  bias: "[dim], or None"
  activation: '"silu", or None'
  pad_slot_id: int, always -1
  conv_state_indices: "[batch] int32, perhaps strided; with prefix caching [batch, blocks], contiguous"
  num_accepted_tokens: "[batch] int32, each from 1 to max_query_len; None without speculative decoding"
  query_start_loc: "[batch + 1] int32; None without speculative decoding"
  max_query_len: int, the most tokens of any sequence; -1 without speculative decoding
  initial_state_idx: "[batch] int32; None without prefix caching"
  block_idx_last_scheduled_token: "[batch] int32; None without prefix caching"
outputs:
  x: {about: the convolved tokens, tolerance: reduction}
  conv_state: {about: the cache with the new inputs shifted in, tolerance: exact}
preconditions:
  - "`width` is 2, 3 or 4. `state_len` is `width - 1`, or `width - 2 + max_query_len` in speculative decoding."
  - No two sequences share a slot, and each has at least one token.
  - Speculative decoding and prefix caching are not used together.
notes:
  - Upstream rounds each product to the dtype of `x` before it adds in fp32. A port need not.
  - Upstream keeps too short a state when `query_start_loc` comes without `num_accepted_tokens`. Serving never does that, and neither does the task.
  - Widths 5 and 6, an `x` with three axes, and a cache of another dtype than `x` are left out.
work:
  vector_flops: (2 * width - 1 + has_bias + 4 * bool(activation)) * dim * real_tokens(conv_state_indices, query_start_loc)
  bytes_read: >-
    dtype.itemsize * dim * (real_tokens(conv_state_indices, query_start_loc) + (width - 1) * (batch - padded))
    + nbytes(weight, bias, num_accepted_tokens, query_start_loc) + 4 * batch
  bytes_written: dtype.itemsize * dim * (2 * real_tokens(conv_state_indices, query_start_loc) + (width - 2) * (batch - padded))
cases:
  - {id: mamba2_decode, batch: 9, dim: 5376, dtype: bfloat16, padded: 2, pad: 80}
  - {id: qwen3_next_speculative, batch: 17, dim: 1023, dtype: bfloat16, has_bias: false, drafts: 3, padded: 3}
  - {id: prefix_caching, batch: 31, dim: 257, dtype: float16, blocks: 4, padded: 1, scale: 30}
  - {id: lfm2_short_conv, batch: 127, dim: 255, dtype: bfloat16, width: 3, has_bias: false, activation: null, scale: 1e-6}
  - {id: one_sequence, batch: 1, dim: 127, dtype: float32}
  - {id: speculative_width_3, batch: 12, dim: 300, dtype: float32, width: 3, drafts: 2, pad: 20}
  - {id: speculative_width_2, batch: 7, dim: 64, dtype: float16, width: 2, drafts: 4}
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
  mode: [{drafts: 0}, {drafts: 1}, {drafts: 3}, {blocks: 3}]
  padded: [0, 2]
  pad: [0, 48]

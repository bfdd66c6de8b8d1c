schema_version: 1
version: 2
title: Causal convolution over packed sequences
category: convolution
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/mamba/ops/causal_conv1d.py
  kernel: _causal_conv1d_fwd_kernel
  launcher: causal_conv1d_fn
callers:
  - vllm/model_executor/layers/mamba/mamba_mixer2.py:679
  - vllm/model_executor/models/qwen3_next.py:573
  - vllm/model_executor/layers/kda.py:336
semantics: |
  Sequence `b` holds the `n` columns of `x` from `query_start_loc[b]` up to `query_start_loc[b + 1]`. Its state
  starts in slot `source = cache_indices[b]`, or `cache_indices[b, initial_state_idx[b]]` with prefix caching.
  If that is `pad_slot_id` the sequence is skipped, and its output is unspecified. Otherwise, for each channel `c`:

      state = conv_states[source, c, : width - 1] if has_initial_state[b] else zeros(width - 1)
      window = concat(state, x[c, columns])
      y[t] = bias[c] + sum(weight[c, j] * window[t + j] for j in range(width))
      output[c, columns[t]] = y[t] * sigmoid(y[t])          # y[t] itself when activation is None
      conv_states[source, c, : width - 1] = window[n:]      # only without prefix caching

  With prefix caching, each block `j` from `block_idx_first_scheduled_token[b]` to
  `block_idx_last_scheduled_token[b]`, both included, gets the state after the last of its tokens:

      seen = min((j + 1) * block_size_to_align - num_computed_tokens[b], n)
      conv_states[cache_indices[b, j], c, : width - 1] = window[seen : seen + width - 1]

  A sequence that resumes inside a block has that block as its `source`, and must read it before it writes it.
  `x` is first cast to the dtype of `conv_states`. Everything else in `conv_states` keeps its bits.
inputs:
  x: "[dim, tokens]; the stride of dim is 1, and tokens may lie further than dim apart"
  conv_states: "[slots, dim, at least width - 1], in the dtype of x, float32 or float16, with the strides (any, 1, dim)"
  weight: "[dim, width] in the dtype of x or float32"
  bias: "[dim] in the dtype of weight, or None"
  activation: '"silu", or None'
  pad_slot_id: int, always -1
  query_start_loc: "[batch + 1] int32, from 0 to tokens"
  cache_indices: "[batch] int32, or [batch, blocks] with prefix caching"
  has_initial_state: "[batch] bool"
  block_size_to_align: int, the tokens in a block, a multiple of 8. Without prefix caching the next four are None, and this is unused but need not be 0
  num_computed_tokens: "[batch] int32, how many tokens came before these"
  block_idx_first_scheduled_token: "[batch] int32, num_computed_tokens // block_size_to_align"
  block_idx_last_scheduled_token: "[batch] int32, (num_computed_tokens + n - 1) // block_size_to_align"
  initial_state_idx: "[batch] int32, the block of the last computed token, or 0"
layouts:
  x: described
  conv_states: described
  weight: contiguous
  bias: contiguous
  query_start_loc: contiguous
  cache_indices: [0]
  has_initial_state: contiguous
  num_computed_tokens: contiguous
  block_idx_first_scheduled_token: contiguous
  block_idx_last_scheduled_token: contiguous
  initial_state_idx: contiguous
pool:
  caches: [conv_states]
  indices: {cache_indices: 1}
outputs:
  output:
    about: the convolved tokens, with any strides; upstream's have contiguous channels, as x has
    shape: x.shape
    dtype: x.dtype
    tolerance: reduction
    row_axes: 2
  conv_states: {about: the cache with each sequence's last inputs, tolerance: exact}
host_readable: [query_start_loc]
preconditions:
  - "`width` is 2, 3 or 4. Each sequence has at least one token. Only `conv_states` can span 2^31 elements or more."
  - Sequences may share a source, but none writes a slot that another reads or writes.
  - With prefix caching, a sequence that touches several blocks has more than 8 tokens, and at least `width - 1` of them in the first.
  - With prefix caching, a sequence of fewer than `width - 1` tokens starts and ends in block `initial_state_idx[b]`.
notes:
  - Upstream rounds each product to the wider dtype of `conv_states` and `weight` before it adds in fp32. A port need not.
  - >-
    The preconditions on prefix caching avoid calls that serving makes and upstream gets wrong. A sequence of up to 8
    tokens writes only its last block. A boundary within the first `width - 1` tokens takes inputs of the preceding
    sequence. A sequence shorter than the state writes it to the initial block, not the last.
  - When a sequence resumes inside a block and leaves it, one of upstream's programs writes the block that another reads. A port must not have that race.
  - Upstream's `metadata`, a precomputed map from programs to tokens, is left out.
work:
  vector_flops: >-
    (2 * width - 1 + has_bias + 4 * bool(activation)) * dim * query_start_loc.diff()[real_sequences(cache_indices)].sum()
  bytes_read: >-
    conv_states.itemsize * dim * (query_start_loc.diff()[real_sequences(cache_indices)].sum()
    + (width - 1) * states_read(cache_indices, initial_state_idx, has_initial_state))
    + nbytes(weight, bias, query_start_loc, has_initial_state) + 4 * batch
  bytes_written: >-
    conv_states.itemsize * dim * (query_start_loc.diff() + (width - 1)
    * (block_idx_last_scheduled_token - block_idx_first_scheduled_token + 1 if block else 1))[real_sequences(cache_indices)].sum()
cases:
  - {id: mamba2_prefill, batch: 3, longest: 33, dim: 5376, dtype: bfloat16, pad: 80}
  - {id: shorter_than_the_state, batch: 24, longest: 4, dim: 257, dtype: bfloat16, has_bias: false, drafts: 2, padded: 2}
  - {id: prefix_caching, batch: 40, longest: 64, dim: 127, dtype: float16, block: 16, padded: 1}
  - {id: lfm2_short_conv, batch: 6, longest: 127, dim: 255, dtype: bfloat16, width: 3, has_bias: false, activation: null, scale: 1e-6}
  - {id: one_token, batch: 1, longest: 1, dim: 1023, dtype: float32, width: 3}
  - {id: long_width_2, batch: 3, longest: 1023, dim: 64, dtype: float32, width: 2, block: 256, scale: 30}
  - {id: strided_slots, batch: 5, longest: 33, dim: 512, dtype: bfloat16, unused_block: 4096, pad: 80, as_views: true}
  - {id: kimi_linear_float32_weights, batch: 3, longest: 33, dim: 512, dtype: bfloat16, weight_dtype: float32, has_bias: false}
  - {id: float32_cache, batch: 9, longest: 40, dim: 128, dtype: bfloat16, cache_dtype: float32, block: 16, pad: 80, as_views: true}
  - {id: float16_cache, batch: 3, longest: 33, dim: 128, dtype: bfloat16, cache_dtype: float16}
  - {id: far_states, batch: 6, longest: 64, dim: 127, dtype: float16, block: 16, padded: 1, far: true}
performance:
  - {id: nemotron_h_8b_prefill, batch: 4, longest: 2048, dim: 10240, dtype: bfloat16, pad: 8320}
  - {id: qwen3_next_prefill, batch: 16, longest: 1024, dim: 8192, dtype: bfloat16, has_bias: false}
between: {}
ranges:
  batch: {min: 2, max: 8}
  longest: [2, 9, 40, 100]
  dim: {min: 64, max: 600}
  dtype: [bfloat16, float16, float32]
  width: [2, 3, 4]
  has_bias: [true, false]
  activation: [silu, null]
  block: [0, 16, 32]
  padded: [0, 1]
  pad: [0, 48]
  unused_block: [0, 4096]
  weight_dtype: [null, null, float32]
  cache_dtype: [null, null, float32]

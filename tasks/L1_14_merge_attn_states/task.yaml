schema_version: 1
version: 2
title: Merge of two partial attention results, with head-major log-sum-exps
category: attention
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/attention/ops/triton_merge_attn_states.py
  kernel: merge_attn_states_kernel
  launcher: merge_attn_states
callers:
  - vllm/v1/attention/ops/merge_attn_states.py:45
  - vllm/v1/attention/backends/mla/common.py:1948
  - vllm/v1/attention/backends/flash_attn.py:1092
semantics: |
  Two attention results over disjoint sets of keys become the result over all the keys. For token `t` and head `h`:

      p, s = prefix_lse[h, t], suffix_lse[h, t]         # +inf counts as -inf: that part has no keys
      output_lse[h, t] = lse = log(exp(p) + exp(s))     # without overflow
      output[t, h] = exp(p - lse) * prefix_output[t, h] + exp(s - lse) * suffix_output[t, h]

  Where neither part has keys, both outputs are unspecified.
inputs:
  prefix_output: "[tokens, heads, head_size]; may be a view of a tensor with longer heads"
  prefix_lse: "[heads, tokens] float32"
  suffix_output: "[tokens, heads, head_size]"
  suffix_lse: "[heads, tokens] float32"
  return_lse: bool, whether output_lse is wanted
layouts:
  prefix_output: [1]
  prefix_lse: contiguous
  suffix_output: {like: prefix_output}
  suffix_lse: contiguous
outputs:
  output: {about: the merged values, shape: prefix_output.shape, dtype: prefix_output.dtype, tolerance: elementwise}
  output_lse:
    about: the merged log-sum-exp
    shape: prefix_lse.shape
    dtype: float32
    tolerance: elementwise
    row_axes: 2
    when: return_lse
preconditions:
  - The values are finite, even where a part has no keys.
notes:
  - Upstream takes both output buffers as arguments. A port allocates them, and `return_lse` stands for passing the second.
  - >-
    Neither part has keys when MLA merges two chunks of context that both lie past the end of a short request.
    Upstream gives NaN there. A port that gives finite values and a log-sum-exp of -inf serves the next merge better.
work:
  vector_flops: 3 * output.numel()
  bytes_read: nbytes(prefix_output, prefix_lse, suffix_output, suffix_lse)
  bytes_written: nbytes(output, output_lse)
cases:
  - {id: deepseek_padded_heads, tokens: 33, heads: 128, head_size: 128, dtype: bfloat16, pad: 64}
  - {id: one_token, tokens: 1, heads: 8, head_size: 64, dtype: bfloat16}
  - {id: cascade_without_lse, tokens: 255, heads: 4, head_size: 96, dtype: bfloat16, return_lse: false}
  - {id: empty_as_plus_inf, tokens: 127, heads: 3, head_size: 80, dtype: float16, empty: .inf}
  - {id: empty_as_minus_inf, tokens: 1023, heads: 2, head_size: 32, dtype: float32, empty: -.inf, scale: 1.0e-6}
  - {id: far_apart, tokens: 64, heads: 5, head_size: 48, dtype: float32, lse_mean: 0, lse_std: 150, scale: 3.0e+4}
  - {id: short_context, tokens: 31, heads: 16, head_size: 128, dtype: bfloat16, empty: -.inf, keyless: 7}
  - {id: views, tokens: 17, heads: 16, head_size: 128, dtype: bfloat16, as_views: true}
performance:
  - {id: deepseek_v3_chunked_prefill, tokens: 4096, heads: 128, head_size: 128, dtype: bfloat16}
  - {id: llama3_8b_cascade, tokens: 2048, heads: 32, head_size: 128, dtype: bfloat16, return_lse: false}
between: {}
ranges:
  tokens: {min: 1, max: 200}
  heads: {min: 4, max: 16}
  head_size: [64, 96, 128]
  dtype: [bfloat16, float16, float32]
  return_lse: [true, false]
  pad: [0, 64]
  empty: [null, .inf, -.inf]
  keyless: [0, 2]

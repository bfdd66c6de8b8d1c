schema_version: 1
version: 2
title: Merge of two partial attention results, with token-major log-sum-exps
category: attention
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/attention/triton_ops/merge_state.py
  kernel: merge_state_kernel
  launcher: merge_state_triton
not_called: >-
  Only `merge_state` in `layers/attention/merge_state.py` leads to it, and no backend imports that module.
semantics: |
  Two attention results over disjoint sets of keys become the result over all the keys. For token `t` and head `h`:

      p, s = prefix_lse[t, h], suffix_lse[t, h]         # +inf counts as -inf: that part has no keys
      output_lse[t, h] = lse = log(exp(p) + exp(s))     # without overflow
      output[t, h] = exp(p - lse) * prefix_output[t, h] + exp(s - lse) * suffix_output[t, h]
inputs:
  prefix_output: "[tokens, heads, head_size]"
  prefix_lse: "[tokens, heads] float32"
  suffix_output: "[tokens, heads, head_size]"
  suffix_lse: "[tokens, heads] float32"
layouts:
  prefix_output: contiguous
  prefix_lse: contiguous
  suffix_output: contiguous
  suffix_lse: contiguous
outputs:
  output: {about: the merged values, shape: prefix_output.shape, dtype: prefix_output.dtype, tolerance: elementwise}
  output_lse: {about: the merged log-sum-exp, shape: prefix_lse.shape, dtype: float32, tolerance: elementwise, row_axes: 2}
preconditions:
  - At least one of each pair of log-sum-exps is finite, and the values are finite even where a part has no keys.
notes:
  - Upstream can also fill buffers that the caller gives. A port allocates both outputs.
metamorphic:
  - {permute: {prefix_output: 0, prefix_lse: 0, suffix_output: 0, suffix_lse: 0, output: 0, output_lse: 0}}
  - {scale: [prefix_output, suffix_output, output]}
work:
  vector_flops: 3 * output.numel()
  bytes_read: nbytes(prefix_output, prefix_lse, suffix_output, suffix_lse)
  bytes_written: nbytes(output, output_lse)
cases:
  - {id: deepseek_heads, tokens: 33, heads: 128, head_size: 128, dtype: bfloat16}
  - {id: one_token, tokens: 1, heads: 8, head_size: 512, dtype: bfloat16}
  - {id: very_negative, tokens: 255, heads: 4, head_size: 96, dtype: bfloat16, lse_mean: -200}
  - {id: empty_as_plus_inf, tokens: 127, heads: 3, head_size: 80, dtype: float16, empty: .inf}
  - {id: empty_as_minus_inf, tokens: 1023, heads: 2, head_size: 32, dtype: float32, empty: -.inf, scale: 1.0e-6}
  - {id: far_apart, tokens: 64, heads: 5, head_size: 48, dtype: float32, lse_mean: 0, lse_std: 150, scale: 3.0e+4}
performance:
  - {id: deepseek_v3_chunked_prefix, tokens: 4096, heads: 128, head_size: 128, dtype: bfloat16}
  - {id: qwen3_32b_verify, tokens: 512, heads: 64, head_size: 128, dtype: bfloat16}
between: {}
ranges:
  tokens: {min: 1, max: 200}
  heads: {min: 4, max: 16}
  head_size: [64, 96, 128]
  dtype: [bfloat16, float16, float32]
  empty: [null, .inf, -.inf]

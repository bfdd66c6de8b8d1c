schema_version: 1
version: 2
title: Combine routed and shared experts
category: moe
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/elementwise.py
  kernel: experts_combine_kernel
  launcher: experts_combine_triton
not_called: No model or layer uses its launcher.
semantics: |
  Add the outputs of a token's routed experts to that of the dense MLP beside them, as Grok does:

      output[t] = (sum(moe_hidden_states[t, j] for j in range(topk)) + mlp_hidden_states[t]) / sqrt(2)

  A `moe_hidden_states` with two axes is that sum already.
inputs:
  moe_hidden_states: "[tokens, topk, hidden] or [tokens, hidden]"
  mlp_hidden_states: "[tokens, hidden], in the same dtype"
layouts:
  moe_hidden_states: contiguous
  mlp_hidden_states: contiguous
outputs:
  output: {about: the combined states, shape: mlp_hidden_states.shape, dtype: mlp_hidden_states.dtype, tolerance: reduction}
preconditions:
  - "`topk` is 1, 2, 4 or 8."
notes:
  - Upstream rounds its sums to the inputs' dtype. A port need not.
  - Upstream's optional `output_buffer`, which only lends memory for the output, is left out.
work:
  vector_flops: moe_hidden_states.numel() + output.numel()
  bytes_read: nbytes(moe_hidden_states, mlp_hidden_states)
  bytes_written: nbytes(output)
cases:
  - {id: grok2, tokens: 33, hidden: 8192, dtype: bfloat16}
  - {id: summed_decode, tokens: 1, hidden: 6144, dtype: bfloat16, topk: null}
  - {id: narrow, tokens: 255, hidden: 127, dtype: float16, topk: 4}
  - {id: eight_experts, tokens: 127, hidden: 1023, dtype: float32, topk: 8}
  - {id: large_values, tokens: 7, hidden: 2049, dtype: float16, scale: 3000}
  - {id: tiny_values, tokens: 7, hidden: 768, dtype: bfloat16, topk: 1, scale: 1e-4}
performance:
  - {id: grok2_prefill, tokens: 4096, hidden: 8192, dtype: bfloat16}
  - {id: grok2_decode_summed, tokens: 256, hidden: 8192, dtype: bfloat16, topk: null}
between: {}
ranges:
  tokens: {min: 1, max: 64}
  hidden: {min: 64, max: 8192}
  dtype: [bfloat16, float16, float32]
  topk: [null, 1, 2, 4]
  scale: [0.01, 1, 100]

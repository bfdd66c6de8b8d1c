schema_version: 1
version: 2
title: GELU-gated activation
category: elementwise
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/elementwise.py
  kernel: gelu_and_mul_kernel
  launcher: gelu_and_mul_triton
callers: [sglang/srt/models/grok.py:106]
semantics: |
  Each row holds a gate in its first half and the values in its second:

      gate, up = hidden_states[:, :hidden], hidden_states[:, hidden:]
      output = 0.5 * gate * (1 + erf(gate / sqrt(2))) * up

  This is the exact GELU. Its approximation by tanh is too far off for negative gates.
inputs:
  hidden_states: "[tokens, 2 * hidden]"
layouts:
  hidden_states: contiguous
outputs:
  output:
    about: the gated values
    shape: hidden_states.shape[0], hidden_states.shape[1] // 2
    dtype: hidden_states.dtype
    tolerance: elementwise
notes:
  - Upstream rounds the activated gate to the input's dtype before it multiplies. A port need not.
  - Upstream's quantised variant is not implemented there, and is no part of the task. Nor is its optional buffer `out`.
metamorphic:
  - {permute: {hidden_states: 0, output: 0}}
work:
  vector_flops: 6 * output.numel()
  bytes_read: nbytes(hidden_states)
  bytes_written: nbytes(output)
cases:
  - {id: grok2_mlp_tp8, tokens: 33, hidden: 4096, dtype: bfloat16}
  - {id: grok2_decode, tokens: 1, hidden: 32768, dtype: bfloat16}
  - {id: narrow, tokens: 255, hidden: 127, dtype: float16}
  - {id: one_column, tokens: 3, hidden: 1, dtype: float32, scale: 0.5}
  - {id: odd_width, tokens: 127, hidden: 1023, dtype: float32}
  - {id: negative_gates, tokens: 7, hidden: 4096, dtype: bfloat16, gates: [-3.75, -3]}
  - {id: negative_gates_fp16, tokens: 33, hidden: 127, dtype: float16, gates: [-3, -2.5]}
  - {id: negative_gates_fp32, tokens: 7, hidden: 1023, dtype: float32, scale: 0.5, shift: -2.5}
  - {id: large_values, tokens: 7, hidden: 2049, dtype: bfloat16, scale: 60}
  - {id: tiny_values, tokens: 7, hidden: 768, dtype: bfloat16, scale: 1e-3}
performance:
  - {id: grok2_tp8_prefill, tokens: 8192, hidden: 4096, dtype: bfloat16}
  - {id: grok2_batch_decode, tokens: 256, hidden: 32768, dtype: bfloat16}
between: {}
ranges:
  tokens: {min: 1, max: 64}
  hidden: {min: 64, max: 16384}
  dtype: [bfloat16, float16, float32]
  scale: [0.1, 2, 8]

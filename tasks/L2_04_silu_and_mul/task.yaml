schema_version: 1
version: 2
title: SiLU-gated activation
category: elementwise
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/elementwise.py
  kernel: silu_and_mul_kernel
  launcher: silu_and_mul_triton
not_called: No model or layer imports its launcher.
semantics: |
  Each row holds a gate in its first half and the values in its second:

      gate, up = hidden_states[:, :hidden], hidden_states[:, hidden:]
      output = gate * sigmoid(gate) * up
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
  - Upstream's quantised variant is not implemented there, and is no part of the task.
metamorphic:
  - {permute: {hidden_states: 0, output: 0}}
work:
  vector_flops: 5 * output.numel()
  bytes_read: nbytes(hidden_states)
  bytes_written: nbytes(output)
cases:
  - {id: llama_mlp, tokens: 17, hidden: 14336, dtype: bfloat16}
  - {id: qwen_decode, tokens: 1, hidden: 18944, dtype: bfloat16}
  - {id: narrow, tokens: 255, hidden: 127, dtype: float16}
  - {id: one_column, tokens: 3, hidden: 1, dtype: float32}
  - {id: odd_width, tokens: 127, hidden: 1023, dtype: float32}
  - {id: large_values, tokens: 7, hidden: 2049, dtype: bfloat16, scale: 60}
  - {id: tiny_values, tokens: 7, hidden: 768, dtype: bfloat16, scale: 1e-3}
performance:
  - {id: llama3_8b_prefill, tokens: 4096, hidden: 14336, dtype: bfloat16}
  - {id: llama3_70b_decode, tokens: 256, hidden: 28672, dtype: bfloat16}
between: {}
ranges:
  tokens: {min: 1, max: 64}
  hidden: {min: 1, max: 16384}
  dtype: [bfloat16, float16, float32]
  scale: [0.1, 2, 8]

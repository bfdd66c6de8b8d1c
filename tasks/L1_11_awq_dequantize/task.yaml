schema_version: 1
version: 2
title: Dequantisation of AWQ weights
category: quantization
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/quantization/awq_triton.py
  kernel: awq_dequantize_kernel
  launcher: awq_dequantize_triton
callers: [vllm/_custom_ops.py:494]
semantics: |
  An int32 packs eight four-bit codes of neighbouring columns, in AWQ's order. With `group_size = k // groups`:

      nibble = [0, 4, 1, 5, 2, 6, 3, 7]
      code(words, i, j) = (words[i, j // 8] >> 4 * nibble[j % 8]) & 15
      g = i // group_size
      output[i, j] = (code(qweight, i, j) - code(zeros, g, j)) * scales[g, j]
inputs:
  qweight: "[k, n // 8] int32"
  scales: "[groups, n]"
  zeros: "[groups, n // 8] int32"
layouts:
  qweight: contiguous
  scales: contiguous
  zeros: contiguous
outputs:
  output:
    about: the weight
    shape: qweight.shape[0], scales.shape[1]
    dtype: scales.dtype
    tolerance: elementwise
preconditions:
  - "`n` is a multiple of 8. `group_size` is 32, 64 or 128 and divides `k`, or else it is `k`."
notes:
  - vLLM serves AWQ in float16 alone, though the kernel takes any float dtype.
  - Serving runs it when `VLLM_USE_TRITON_AWQ` is set, for batches of 256 tokens or more.
work:
  vector_flops: output.numel()
  bytes_read: nbytes(qweight, scales, zeros)
  bytes_written: nbytes(output)
cases:
  - {id: qwen_kv_projection, k: 3584, n: 512, dtype: float16}
  - {id: llama_width, k: 128, n: 4096, dtype: bfloat16, group_size: 64}
  - {id: one_word, k: 1, n: 8, dtype: float16, group_size: null}
  - {id: one_ragged_group, k: 127, n: 1016, dtype: float16, group_size: null}
  - {id: large_values, k: 96, n: 264, dtype: float16, group_size: 32, scale: 1e4}
  - {id: tiny_values, k: 256, n: 2040, dtype: float32, scale: 1e-9}
performance:
  - {id: llama3_8b_gate_up, k: 4096, n: 28672, dtype: float16}
  - {id: qwen2_7b_down, k: 18944, n: 3584, dtype: float16}
between: {}
ranges:
  k: {min: 128, max: 640, step: 128}
  n: {min: 8, max: 1200, step: 8}
  dtype: [float16, bfloat16, float32]
  group_size: [32, 64, 128, null]

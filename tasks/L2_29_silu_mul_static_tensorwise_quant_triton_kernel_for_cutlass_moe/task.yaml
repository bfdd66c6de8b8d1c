schema_version: 1
version: 2
title: SiLU gating and fp8 quantisation by one given scale
category: moe
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/moe/ep_moe/kernels.py
  kernel: silu_mul_static_tensorwise_quant_triton_kernel_for_cutlass_moe
  launcher: silu_mul_static_tensorwise_quant_for_cutlass_moe
callers: [sglang/srt/layers/moe/cutlass_w4a8_moe.py:191]
semantics: |
  For each row `r` below `num_tokens_tensor[0]`, in fp32 with no rounding in between:

      gate, up = input[r, :intermediate_size], input[r, intermediate_size:]
      v = gate * sigmoid(gate) * up / scale[0]
      output[r] = float8_e4m3fn(clamp(v, -448, 448))    # to nearest, ties to even, with subnormals

  The later rows of `output` keep their values.
inputs:
  input: "[rows, 2 * intermediate_size]"
  output: "[rows, intermediate_size] float8_e4m3fn"
  scale: "[1] float32, positive"
  num_tokens_tensor: "[1] int32, from 0 to rows: how many rows this rank's experts received. It may be the last entry of a longer tensor."
  expected_num_tokens: int, a positive hint for the size of the grid; the true count may be above or below it
  intermediate_size: int
layouts:
  input: contiguous
  output: contiguous
  scale: contiguous
  num_tokens_tensor: contiguous
outputs:
  output: {about: the fp8 codes of the used rows, tolerance: quantised}
preconditions:
  - "`input` has fewer than 2 ** 31 elements, since upstream's offsets are int32."
notes:
  - Upstream has no clamp. It relies on the GPU's cast to fp8, which saturates.
work:
  vector_flops: 5 * intermediate_size * num_tokens_tensor
  bytes_read: nbytes(input[0]) * num_tokens_tensor + nbytes(scale, num_tokens_tensor)
  bytes_written: intermediate_size * num_tokens_tensor
cases:
  - {id: deepseek_experts, rows: 64, hidden: 2048, dtype: bfloat16, used: 0.4}
  - {id: one_row, rows: 1, hidden: 1536, dtype: bfloat16}
  - {id: narrow, rows: 1023, hidden: 127, dtype: float16, used: 0.7}
  - {id: more_than_expected, rows: 127, hidden: 1023, dtype: float32, expected: 10}
  - {id: one_expected, rows: 33, hidden: 384, dtype: bfloat16, expected: 1}
  - {id: no_tokens, rows: 8, hidden: 256, dtype: bfloat16, used: 0}
  - {id: saturated_codes, rows: 255, hidden: 256, dtype: bfloat16, size: 60, headroom: 0.5}
  - {id: subnormal_codes, rows: 31, hidden: 512, dtype: bfloat16, used: 0.5, size: 1e-3, headroom: 1e4}
  - {id: last_expert_offset, rows: 72, hidden: 256, dtype: bfloat16, used: 0.6, experts: 33}
performance:
  - {id: deepseek_r1_w4a8_ep8_prefill, rows: 32768, hidden: 2048, dtype: bfloat16, used: 0.125}
  - {id: deepseek_r1_w4a8_tp8_prefill, rows: 32768, hidden: 256, dtype: bfloat16}
between: {}
ranges:
  rows: {min: 16, max: 160}
  hidden: {min: 128, max: 2048}
  dtype: [bfloat16, float16]
  used: [0.3, 0.8, 1]
  expected: [null, 12]
  size: [0.1, 2, 8]
  headroom: [1, 10]
  experts: [0, 32, 257]

schema_version: 1
version: 2
title: SiLU gating and fp8 quantisation of padded expert batches
category: moe
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fused_moe/batched_deep_gemm_moe.py
  kernel: _silu_mul_fp8_quant_deep_gemm
  launcher: persistent_masked_m_silu_mul_quant
callers: [vllm/model_executor/layers/fused_moe/batched_deep_gemm_moe.py:399]
semantics: |
  Expert `e` uses the first `tokens_per_expert[e]` of its rows; the outputs of the others are unspecified.
  For each used row, in fp32 with no rounding in between:

      gate, up = y[e, t, :hidden], y[e, t, hidden:]
      v = gate * sigmoid(gate) * up

  Then for each group of 128 values of `v`:

      y_s = max(max(abs(v)), 1e-10) / 448
      y_s = 2 ** ceil(log2(y_s))                      # only for "FLOAT32_CEIL_UE8M0"
      y_q = float8_e4m3fn(clamp(v / y_s, -448, 448))  # to nearest, ties to even, with subnormals
inputs:
  y: "[experts, capacity, 2 * hidden]"
  tokens_per_expert: "[experts] int32, each from 0 to capacity"
  quant_scale_fmt: '"FLOAT32", or "FLOAT32_CEIL_UE8M0" for scales that are powers of two'
layouts:
  y: contiguous
  tokens_per_expert: contiguous
outputs:
  y_q: {about: the fp8 codes, shape: "*y.shape[:2], y.shape[2] // 2", dtype: float8_e4m3fn, tolerance: quantised}
  y_s: {about: each group's scale, shape: "*y.shape[:2], y.shape[2] // 256", dtype: float32, tolerance: elementwise}
preconditions:
  - "`hidden` is a multiple of 128. Upstream would leave a shorter last group unwritten."
  - One expert's rows have fewer than 2 ** 31 elements.
notes:
  - From compute capability 8.0 on, upstream's launcher calls a native kernel. The task is its Triton branch, which serving on a GPU never takes, because DeepGEMM needs 9.0.
  - That branch takes only groups of 128 and refuses the packed format "UE8M0", so those options are left out.
  - Upstream lays `y_s` out with the token axis innermost. Only its values are compared.
  - With powers of two, a group is not compared if log2(y_s) lies within 1e-4 of an integer before it is rounded up.
  - Upstream takes its offsets in 64 bits, in case `y` has more than 2^31 elements. No case is that large.
work:
  vector_flops: 9 * hidden * tokens_per_expert.sum()
  bytes_read: nbytes(y[0, 0]) * tokens_per_expert.sum() + nbytes(tokens_per_expert)
  bytes_written: nbytes(y_q[0, 0], y_s[0, 0]) * tokens_per_expert.sum()
cases:
  - {id: deepseek_experts, experts: 8, capacity: 16, hidden: 2048, dtype: bfloat16, idle: 2}
  - {id: one_token, experts: 1, capacity: 1, hidden: 2048, dtype: bfloat16}
  - {id: powers_of_two, experts: 5, capacity: 127, hidden: 384, dtype: bfloat16, idle: 1, quant_scale_fmt: FLOAT32_CEIL_UE8M0}
  - {id: mostly_padding, experts: 3, capacity: 255, fullest: 33, hidden: 128, dtype: float16}
  - {id: large_values, experts: 2, capacity: 31, hidden: 640, dtype: float16, scale: 300}
  - {id: around_the_floor, experts: 4, capacity: 9, hidden: 384, dtype: bfloat16, scale: 6e-6}
performance:
  - {id: deepseek_v3_ep32_decode, experts: 8, capacity: 1024, fullest: 512, hidden: 2048, dtype: bfloat16}
  - {id: qwen3_235b_ep8_decode, experts: 16, capacity: 512, fullest: 256, hidden: 1536, dtype: bfloat16, idle: 1, quant_scale_fmt: FLOAT32_CEIL_UE8M0}
between: {fullest: null}
ranges:
  experts: {min: 2, max: 8}
  capacity: {min: 4, max: 48}
  hidden: {min: 128, max: 1536, step: 128}
  dtype: [bfloat16, float16]
  idle: [0, 1]
  quant_scale_fmt: [FLOAT32, FLOAT32_CEIL_UE8M0]
  scale: [0.05, 2, 20]

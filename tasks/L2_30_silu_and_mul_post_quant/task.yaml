schema_version: 1
version: 2
title: SiLU gating in 16 bits, then fp8 quantisation of padded expert batches
category: quantization
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/moe/ep_moe/kernels.py
  kernel: _silu_and_mul_post_quant_kernel
  launcher: silu_and_mul_masked_post_quant_fwd
callers: [sglang/srt/layers/moe/moe_runner/deep_gemm.py:900]
semantics: |
  Expert `e` uses the first `masked_m[e]` of its rows; the outputs of the others are unspecified. For each used
  row, where `round` goes to the dtype of `input` and all else is in fp32:

      gate, up = input[e, t, :hidden], input[e, t, hidden:]
      v = round(round(gate * sigmoid(gate)) * up)

  Then for each group of `quant_group_size` values of `v`:

      s = max(max(abs(v)), 1e-10) / 448
      s = 2 ** ceil(log2(s))                           # only when scale_ue8m0; exactly a power of two
      output = float8_e4m3fn(clamp(v / s, -448, 448))  # to nearest, ties to even, with subnormals
      output_scale = s
inputs:
  input: "[experts, capacity, 2 * hidden] bfloat16 or float16"
  quant_group_size: int, a power of two
  masked_m: "[experts] int32, each from 0 to capacity"
  scale_ue8m0: bool
layouts:
  input: contiguous
  masked_m: contiguous
outputs:
  output:
    about: the fp8 codes
    shape: "*input.shape[:2], input.shape[2] // 2"
    dtype: float8_e4m3fn
    tolerance: quantised
  output_scale:
    about: each group's scale
    shape: "*input.shape[:2], input.shape[2] // 2 // quant_group_size"
    dtype: float32
    tolerance: elementwise
    narrowest: input.dtype
preconditions:
  - "`quant_group_size` divides `hidden`."
notes:
  - Both roundings are part of the task. Without them too many codes come out one step away.
  - Upstream takes both outputs as arguments, which serving passes uninitialised. A port allocates them.
  - >-
    With `scale_ue8m0`, a group is not compared if log2(s), before it is rounded up, lies within three epsilons of
    the input's dtype of an integer.
  - Serving runs it when `SGLANG_OPT_USE_JIT_EP_ACTIVATION` is off.
  - In a long prefill `input` can pass 2^31 elements, and upstream takes its offsets in 64 bits. No case is that large.
work:
  vector_flops: 8 * hidden * masked_m.sum()
  bytes_read: nbytes(input[0, 0]) * masked_m.sum() + nbytes(masked_m)
  bytes_written: nbytes(output[0, 0], output_scale[0, 0]) * masked_m.sum()
cases:
  - {id: deepseek_experts, experts: 8, capacity: 16, hidden: 2048, dtype: bfloat16, idle: 2}
  - {id: one_token, experts: 1, capacity: 1, hidden: 2048, dtype: bfloat16}
  - {id: powers_of_two, experts: 5, capacity: 127, hidden: 384, dtype: bfloat16, idle: 1, scale_ue8m0: true}
  - {id: few_long_experts, experts: 3, capacity: 255, fullest: 131, hidden: 192, dtype: float16, group_size: 64}
  - {id: large_values, experts: 2, capacity: 31, hidden: 640, dtype: bfloat16, scale: 300}
  - {id: around_the_floor, experts: 4, capacity: 9, hidden: 384, dtype: bfloat16, scale: 6e-6}
  - {id: many_experts, experts: 65, capacity: 4, hidden: 256, dtype: bfloat16, idle: 30}
performance:
  - {id: deepseek_v3_ep32_decode, experts: 8, capacity: 1024, fullest: 512, hidden: 2048, dtype: bfloat16}
  - {id: qwen3_235b_ep8_decode, experts: 16, capacity: 512, fullest: 256, hidden: 1536, dtype: bfloat16, idle: 1, scale_ue8m0: true}
between: {fullest: null}
ranges:
  experts: {min: 2, max: 8}
  capacity: {min: 8, max: 72}
  hidden: {min: 256, max: 1024, step: 128}
  dtype: [bfloat16, float16]
  idle: [0, 1]
  group_size: [64, 128]
  scale_ue8m0: [true, false]
  scale: [0.3, 2, 10]

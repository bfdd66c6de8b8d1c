schema_version: 1
version: 2
title: Matrix products of batched experts
category: moe
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fused_moe/fused_batched_moe.py
  kernel: expert_triton_kernel
callers: [vllm/model_executor/layers/fused_moe/fused_batched_moe.py:323]
semantics: |
  Each expert has room for `rows` tokens, of which the first `m = expert_num_tokens[e]` are real. Multiply those
  by its weights, accumulating in fp32:

      C[e, :m] = a[e, :m] @ b[e].T

  The other rows of `C` keep their values.

  `a` and `b` are `A` and `B` times their scales, where they have any:

      scheme                              A_scale                         B_scale
      8-bit weights alone                 None                            [experts, n, 1]
      w8a8 with block_shape = [gn, gk]    [experts, rows, ceil(k / gk)]   [experts, ceil(n / gn), ceil(k / gk)]
      w8a8 with per_act_token_quant       [experts, rows, 1]              [experts, n, 1]
      w8a8 otherwise                      [experts, 1 or rows, 1]         [experts, 1, 1]

  With blocks, `a[e, r, x] = A[e, r, x] * A_scale[e, r, x // gk]` and
  `b[e, y, x] = B[e, y, x] * B_scale[e, y // gn, x // gk]`. The other scales broadcast. In the last scheme,
  an expert's real rows all have the same scale.
inputs:
  A: "[experts, rows, k]; in the dtype of C, or float8_e4m3fn under use_fp8_w8a8"
  B: "[experts, n, k]; in the dtype of A, or int8 under use_int8_w8a16"
  C: "[experts, rows, n]"
  A_scale: float32, or None; its last two axes may be column-major, and the rows that are not real may hold NaN
  B_scale: float32, or None
  expert_num_tokens: "[experts] int32, each from 0 to rows"
  use_fp8_w8a8: bool; at most one of the two schemes is on
  use_int8_w8a16: bool, for 8-bit weights alone
  per_act_token_quant: bool
  block_shape: "[gn, gk], each 64 or 128, or None"
layouts:
  A: contiguous
  B: [1]
  C: contiguous
  A_scale: any
  B_scale: contiguous
  expert_num_tokens: contiguous
outputs:
  C: {about: the products of the real tokens, tolerance: reduction, narrowest: tf32}
preconditions:
  - "`n` is at least 16."
  - No fp8 code is NaN. Subnormal codes occur.
notes:
  - Upstream is a device function that computes and stores one tile. The task's own `thin_kernel.py` calls it for each tile that holds tokens. A port need not keep that split.
  - For 8-bit weights alone, the function counts the scales' columns from the start of its tile. vLLM's own caller does not allow for that, and so gives every tile the first one's scales. The task's caller does, and follows the mathematics.
  - Upstream multiplies fp32 operands as tf32, and on Hopper it sums fp8 products with less than fp32's precision. It ignores its zero-point argument.
  - The engine can pad the weights' rows in memory. It does so on ROCm for weights that are not quantised.
  - This release's engine does not yet allow 8-bit weights alone here.
  - With many experts on one rank `B` can pass 2^31 elements, and vLLM's caller takes its offsets in 64 bits. No case is that large.
work:
  cube_flops: 2 * n * k * expert_num_tokens.sum().item()
  cube_dtype: float16 if A.dtype == float8_e4m3fn else A.dtype  # The cube has no fp8.
  bytes_read: >-
    nbytes(A, A_scale) * expert_num_tokens.sum().item() / (experts * rows)
    + moe_matmul.leading_bytes(experts - idle, B, B_scale) + nbytes(expert_num_tokens)
  bytes_written: C.element_size() * n * expert_num_tokens.sum().item()
cases:
  - {id: qwen3_gate_up, experts: 3, rows: 33, n: 192, k: 2048, dtype: bfloat16}
  - {id: odd_sizes, experts: 5, idle: 2, rows: 255, n: 127, k: 255, dtype: float16, scale: 300}
  - {id: one_row, experts: 4, idle: 1, rows: 1, n: 65, k: 127, dtype: float32, scale: 1e-3}
  - {id: deepseek_fp8_blocks, experts: 3, rows: 127, n: 320, k: 1023, dtype: bfloat16, quant: fp8_block, block_shape: [128, 128]}
  - {id: fp8_tensors, experts: 4, idle: 1, rows: 70, n: 48, k: 320, dtype: bfloat16, quant: fp8_tensor}
  - {id: fp8_tokens, experts: 3, rows: 65, n: 96, k: 255, dtype: float16, quant: fp8_channel}
  - {id: fp8_few_tokens, experts: 2, rows: 7, n: 32, k: 128, dtype: bfloat16, quant: fp8_channel}
  - {id: fp8_small_blocks, experts: 2, rows: 5, n: 130, k: 200, dtype: bfloat16, quant: fp8_block, block_shape: [64, 64]}
  - {id: int8_weights, experts: 4, idle: 1, rows: 19, n: 130, k: 511, dtype: float16, quant: w8a16}
  - {id: padded_weights, experts: 64, idle: 20, rows: 3, n: 32, k: 256, dtype: bfloat16, as_views: true}
  - {id: column_major_scales, experts: 3, rows: 70, n: 256, k: 512, dtype: float16, quant: fp8_block, block_shape: [128, 128], scale_layout: column_major, as_views: true}
  - {id: repeated_scale, experts: 4, idle: 1, rows: 70, n: 48, k: 320, dtype: bfloat16, quant: fp8_tensor, scale_layout: repeated, as_views: true}
performance:
  - {id: qwen3_235b_ep8_gate_up, experts: 16, rows: 512, n: 3072, k: 4096, dtype: bfloat16}
  - {id: deepseek_v3_ep16_fp8_down, experts: 16, idle: 1, rows: 256, n: 7168, k: 2048, dtype: bfloat16, quant: fp8_block, block_shape: [128, 128]}
between: {}
ranges:
  experts: {min: 2, max: 6}
  idle: [0, 1]
  rows: {min: 1, max: 150}
  n: {min: 16, max: 260}
  k: {min: 16, max: 400}
  dtype: [bfloat16, float16]
  scheme:
    - {quant: null}
    - {quant: null}
    - {quant: w8a16}
    - {quant: fp8_tensor}
    - {quant: fp8_channel}
    - {quant: fp8_block, block_shape: [128, 128]}
    - {quant: fp8_block, block_shape: [64, 128]}
  scale_layout: [null, column_major, repeated]

schema_version: 1
version: 2
title: One expert's matrix product
category: moe
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fused_moe/fused_batched_moe.py
  kernel: moe_mmk
callers: [vllm/model_executor/layers/fused_moe/fused_batched_moe.py:192]
semantics: |
  Multiply the tokens by the weights of one expert, accumulating in fp32:

      output = a @ b[expert_id].T

  `a` and `b` are `A` and `B` times their scales, where they have any:

      scheme                              A_scale                         B_scale
      8-bit weights alone                 None                            [experts, n, 1]
      w8a8 with block_shape = [gn, gk]    [rows, ceil(k / gk)]            [experts, ceil(n / gn), ceil(k / gk)]
      w8a8 with per_act_token_quant       [rows, 1]                       [experts, n, 1]
      w8a8 otherwise                      [1, 1] or [rows, 1]             [experts, 1, 1]

  With blocks, `a[r, x] = A[r, x] * A_scale[r, x // gk]` and
  `b[e, y, x] = B[e, y, x] * B_scale[e, y // gn, x // gk]`. The other scales broadcast. In the last scheme,
  all rows have the same scale.
inputs:
  A: "[rows, k]; in compute_type, or float8_e4m3fn under use_w8a8"
  B: "[experts, n, k]; in the dtype of A, or int8 under use_w8a16"
  A_scale: float32, or None; it may be column-major
  B_scale: float32, or None
  expert_id: int
  compute_type: the torch dtype of the output
  use_w8a8: bool; at most one of the two schemes is on
  use_w8a16: bool, for 8-bit weights alone
  per_act_token_quant: bool
  block_shape: "[gn, gk], each 64 or 128, or None"
layouts:
  A: contiguous
  B: [1]
  A_scale: any
  B_scale: contiguous
outputs:
  output: {about: the product, shape: "A.shape[0], B.shape[1]", dtype: compute_type, tolerance: reduction, narrowest: tf32}
preconditions:
  - "`n` is at least 16."
  - No fp8 code is NaN. Subnormal codes occur.
notes:
  - Upstream is a device function that returns one tile. The task's own `thin_kernel.py` calls it for each tile and stores the result. A port need not keep that split.
  - Upstream multiplies fp32 operands as tf32, and on Hopper it sums fp8 products with less than fp32's precision.
  - The engine can pad the weights' rows in memory. It does so on ROCm for weights that are not quantised.
  - This release's engine does not yet allow 8-bit weights alone here.
work:
  cube_flops: 2 * rows * n * k
  cube_dtype: float16 if A.dtype == float8_e4m3fn else A.dtype  # The cube has no fp8.
  bytes_read: nbytes(A, A_scale) + moe_matmul.leading_bytes(1, B, B_scale)
  bytes_written: nbytes(output)
cases:
  - {id: qwen3_gate_up, rows: 33, n: 384, k: 2048, dtype: bfloat16}
  - {id: odd_sizes, rows: 255, n: 127, k: 1023, dtype: float16, scale: 300}
  - {id: one_row, rows: 1, n: 65, k: 127, dtype: float32, scale: 1e-3}
  - {id: deepseek_fp8_blocks, rows: 127, n: 320, k: 1023, dtype: bfloat16, quant: fp8_block, block_shape: [128, 128]}
  - {id: fp8_tensors, rows: 7, n: 48, k: 320, dtype: bfloat16, quant: fp8_tensor}
  - {id: fp8_tokens, rows: 65, n: 96, k: 255, dtype: float16, quant: fp8_channel}
  - {id: int8_weights, rows: 19, n: 130, k: 511, dtype: float16, quant: w8a16}
  - {id: padded_weights, rows: 5, n: 3200, k: 256, dtype: bfloat16, experts: 2, as_views: true}
  - {id: column_major_scales, rows: 70, n: 256, k: 512, dtype: float16, quant: fp8_block, block_shape: [128, 128], scale_layout: column_major, as_views: true}
  - {id: repeated_scale, rows: 7, n: 48, k: 320, dtype: bfloat16, quant: fp8_tensor, scale_layout: repeated, as_views: true}
performance:
  - {id: mixtral_8x7b_gate_up, rows: 1024, n: 28672, k: 4096, dtype: bfloat16, experts: 2}
  - {id: deepseek_v3_fp8_gate_up, rows: 256, n: 4096, k: 7168, dtype: bfloat16, experts: 8, quant: fp8_block, block_shape: [128, 128]}
between: {}
ranges:
  rows: {min: 1, max: 200}
  experts: {min: 2, max: 5}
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

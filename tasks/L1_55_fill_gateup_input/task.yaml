schema_version: 1
title: Copy tokens and their scales into padded expert batches
category: moe
upstream:
  package: sglang
  version: 1.0.1
  path: sglang/kernels/ops/moe/ep_moe_kernels.py
  kernel: fill_gateup_input_triton_kernel
callers: [sglang/kernels/ops/moe/ep_moe_kernels.py:2878, sglang/kernels/ops/moe/ep_moe_kernels.py:2898]
semantics: |
  Before DeepGEMM's masked product, copy each token to one row for each of its experts that is on this rank. In place:

      for each token t, and each j in range(topk) with src2dst[t * topk + j] >= 0:
          expert, row = divmod(src2dst[t * topk + j], capacity)
          gateup_input[expert, row] = input[t]
          gateup_input_scale[expert, row] = scale[t]      # only when scale is given

  The other rows keep their values.
inputs:
  input: "[tokens, hidden], float8_e4m3fn or bfloat16"
  scale: "[tokens, hidden // 128] float32 for fp8, and otherwise None"
  gateup_input: "[local experts, capacity, hidden], in the dtype of input; capacity is a multiple of 256"
  gateup_input_scale: "[local experts, capacity, hidden // 128] float32 for fp8, and otherwise None"
  src2dst: "[tokens * topk] int32: distinct rows, or -1 for an expert of another rank. A token may have no row at all."
  topk: int
layouts:
  input: contiguous
  scale: contiguous
  gateup_input: contiguous
  gateup_input_scale: contiguous
  src2dst: contiguous
pool:
  caches: [gateup_input, gateup_input_scale]
  indices: {src2dst: "gateup_input.shape[1]"}
outputs:
  gateup_input: {about: the experts' batches, tolerance: exact}
  gateup_input_scale: {about: their scales, tolerance: exact}
data_movement: true
preconditions:
  - "`input` has fewer than 2^31 elements. For fp8, `hidden` is a multiple of 128."
notes:
  - Upstream's launcher also assigns the rows, quantises the tokens and allocates the buffers. The task is only the copy.
  - The kernel never reads `topk_ids_ptr`, and serving never asks for its transposed scales. Both are left out.
work:
  bytes_read: nbytes(src2dst) + (src2dst.view(-1, topk) >= 0).any(1).sum() * nbytes(input, scale) // tokens
  bytes_written: (src2dst >= 0).sum() * nbytes(input, scale) // tokens
cases:
  - {id: deepseek_few_experts, tokens: 65, hidden: 7168, experts: 16, local: 2, topk: 8}
  - {id: one_token, tokens: 1, hidden: 2048, experts: 4, local: 4, topk: 4}
  - {id: full_batches, tokens: 256, hidden: 1152, experts: 3, local: 3, topk: 3, capacity: 256}
  - {id: one_choice, tokens: 511, hidden: 128, experts: 8, local: 5, topk: 1}
  - {id: unquantised, tokens: 127, hidden: 2880, experts: 8, local: 2, topk: 4, fp8: false}
  - {id: odd_width, tokens: 33, hidden: 1025, experts: 9, local: 4, topk: 6, fp8: false}
  - {id: far_experts, tokens: 33, hidden: 2048, experts: 12, local: 3, topk: 8, far: true}
performance:
  - {id: deepseek_v3_ep8_prefill, tokens: 4096, hidden: 7168, experts: 256, local: 32, topk: 8, capacity: 256}
  - {id: qwen3_30b_decode, tokens: 255, hidden: 2048, experts: 128, local: 128, topk: 8}
between: {}
ranges:
  tokens: {min: 40, max: 300}
  hidden: {min: 128, max: 2560, step: 128}
  placement: [{experts: 8, local: 4}, {experts: 9, local: 3}, {experts: 8, local: 8}]
  topk: {min: 2, max: 8}
  fp8: [true, true, false]

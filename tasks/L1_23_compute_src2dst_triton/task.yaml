schema_version: 1
version: 2
title: Invert the sort of the choices
category: moe
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/moe/ep_moe/kernels.py
  kernel: compute_src2dst_triton_kernel
  launcher: cutlass_w4_run_moe_ep_preproess
callers: [sglang/srt/layers/moe/ep_moe/kernels.py:207, sglang/srt/layers/moe/cutlass_w4a8_moe.py:130]
semantics: |
  The tokens' choices of an expert have been sorted by expert, and `reorder_ids[d]` is the choice that landed in
  row `d`. Invert that permutation, to give each choice its row:

      output[reorder_ids[d]] = d
inputs:
  reorder_ids: "[tokens * topk] int64, a permutation of 0 .. tokens * topk - 1"
layouts:
  reorder_ids: contiguous
outputs:
  output: {about: the row of each choice, shape: reorder_ids.shape, dtype: int32, tolerance: exact}
data_movement: true
notes:
  - The task is the kernel alone. Upstream's launcher also does the sort, in PyTorch, and calls the output `src2dst`.
  - Even the largest call in serving moves too few bytes to matter, so the task is about the cost of one launch.
work:
  bytes_read: nbytes(reorder_ids)
  bytes_written: nbytes(output)
cases:
  - {id: deepseek_prefill, tokens: 1023, experts: 256, topk: 8}
  - {id: deepseek_decode, tokens: 1, experts: 256, topk: 8}
  - {id: one_choice, tokens: 1, experts: 16, topk: 1}
  - {id: whole_blocks, tokens: 512, experts: 8, topk: 2}
  - {id: one_past_a_block, tokens: 171, experts: 64, topk: 3}
  - {id: idle_experts, tokens: 127, experts: 16, topk: 1, idle: 13}
  - {id: past_sixteen_bits, tokens: 8193, experts: 32, topk: 8}
performance:
  - {id: deepseek_v3_prefill, tokens: 8192, experts: 256, topk: 8}
  - {id: qwen3_235b_decode, tokens: 256, experts: 128, topk: 8}
between: {}
ranges:
  tokens: {min: 2, max: 2000}
  experts: {min: 16, max: 256}
  topk: {min: 1, max: 9}
  idle: [0, 8]

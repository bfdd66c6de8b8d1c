schema_version: 1
version: 2
title: Problem sizes of a grouped product
category: moe
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/moe/ep_moe/kernels.py
  kernel: compute_problem_sizes_w4a8_kernel
  launcher: compute_problem_sizes_w4a8
callers: [sglang/srt/layers/moe/ep_moe/kernels.py:1382, sglang/srt/layers/moe/cutlass_w4a8_moe.py:500]
semantics: |
  Write the three extents of each expert's two matrix products, as a grouped GEMM takes them:

      problem_sizes1[e] = (2 * n, masked_m[e], k)     # gate and up projections
      problem_sizes2[e] = (k, masked_m[e], n)         # down projection
inputs:
  masked_m: "[num_experts] int32, each expert's tokens, which may be 0"
  n: int, the experts' intermediate size
  k: int, the hidden size
  num_experts: int, at most 1024
layouts:
  masked_m: contiguous
outputs:
  problem_sizes1: {about: the first product's extents, shape: "num_experts, 3", dtype: int32, tolerance: exact}
  problem_sizes2: {about: the second product's extents, shape: "num_experts, 3", dtype: int32, tolerance: exact}
data_movement: true
notes:
  - Upstream takes both output buffers as arguments. A port allocates them.
  - Even the largest call in serving moves too few bytes to matter, so the task is about the cost of one launch.
work:
  bytes_read: nbytes(masked_m)
  bytes_written: nbytes(problem_sizes1, problem_sizes2)
cases:
  - {id: deepseek_ep8, experts: 32, n: 2048, k: 7168}
  - {id: one_expert, experts: 1, n: 14336, k: 4096}
  - {id: odd_sizes, experts: 127, n: 255, k: 1023}
  - {id: whole_block, experts: 256, n: 1, k: 3}
  - {id: kimi_all_experts, experts: 384, n: 2048, k: 7168, capacity: 4}
  - {id: many_experts, experts: 1023, n: 40000, k: 70000, capacity: 100000}
performance:
  - {id: deepseek_v3_ep8, experts: 32, n: 2048, k: 7168}
  - {id: kimi_k2, experts: 384, n: 2048, k: 7168}
between: {}
ranges:
  experts: {min: 2, max: 600}
  n: {min: 1, max: 16384}
  k: {min: 1, max: 8192}
  capacity: [128, 4096]

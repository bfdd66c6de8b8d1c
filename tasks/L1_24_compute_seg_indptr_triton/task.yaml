schema_version: 1
version: 2
title: Where each expert's segment starts
category: moe
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/moe/ep_moe/kernels.py
  kernel: compute_seg_indptr_triton_kernel
  launcher: moe_ep_deepgemm_preprocess
callers: [sglang/srt/layers/moe/ep_moe/kernels.py:1183, sglang/srt/layers/moe/moe_runner/deep_gemm.py:589]
semantics: |
  The experts that the tokens chose are given in ascending order. Find where each expert's run starts:

      output[e] = the number of i with reorder_topk_ids[i] < e      # for e in 0 .. num_local_experts

  So expert `e` owns the positions from `output[e]` up to `output[e + 1]`, which may be none.
inputs:
  reorder_topk_ids: "[tokens * topk] int32 or int64, ascending; -1 stands for an expert of another rank"
  num_local_experts: int, above every id
layouts:
  reorder_topk_ids: contiguous
outputs:
  output: {about: the segments' boundaries, shape: "num_local_experts + 1,", dtype: int64, tolerance: exact}
notes:
  - The task is the kernel alone. Upstream's launcher also sorts the ids, and goes on to quantise and scatter the tokens.
  - The ids of -1 come first and are counted, so `output[0]` need not be 0.
  - The bytes read are those that a bisection for each boundary touches.
  - Even the largest call in serving moves too few bytes to matter, so the task is about the cost of one launch.
work:
  bytes_read: reorder_topk_ids.element_size() * probed(reorder_topk_ids, num_local_experts)
  bytes_written: nbytes(output)
cases:
  - {id: deepseek_ep8, tokens: 255, experts: 256, topk: 8, local: 32}
  - {id: qwen3_decode, tokens: 1, experts: 128, topk: 8}
  - {id: mixtral_prefill, tokens: 1023, experts: 8, topk: 2, ids_dtype: int64}
  - {id: one_choice, tokens: 1, experts: 16, topk: 1}
  - {id: idle_experts, tokens: 127, experts: 60, topk: 3, idle: 40}
  - {id: one_local_expert, tokens: 511, experts: 4, topk: 1, local: 1}
  - {id: kimi_all_experts, tokens: 129, experts: 384, topk: 8}
  - {id: fused_shared_expert, tokens: 33, experts: 257, topk: 9}
  - {id: all_remote, tokens: 2, experts: 256, topk: 8, local: 32, all_remote: true}
performance:
  - {id: deepseek_v3_ep8_prefill, tokens: 8192, experts: 256, topk: 8, local: 32}
  - {id: qwen3_235b_decode, tokens: 256, experts: 128, topk: 8}
between: {}
ranges:
  tokens: {min: 1, max: 600}
  experts: {min: 32, max: 256}
  topk: {min: 1, max: 8}
  local: [null, 8, 31]
  idle: [0, 20]
  ids_dtype: [int32, int64]

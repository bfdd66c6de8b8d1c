schema_version: 1
version: 2
title: Lay out the experts' rows for DeepGEMM
category: moe
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fused_moe/deep_gemm_utils.py
  kernel: _fwd_kernel_ep_scatter_1
  launcher: ep_scatter
callers:
  - vllm/model_executor/layers/fused_moe/deep_gemm_utils.py:190
  - vllm/model_executor/layers/fused_moe/deep_gemm_utils.py:396
semantics: |
  Give each expert a run of rows that starts at a multiple of 128, and mark the rows that its tokens will fill.
  With `count = num_recv_tokens_per_expert`:

      expert_start_loc[e] = sum(ceil(count[i] / 128) * 128 for i in range(e))
      m_indices[expert_start_loc[e] : expert_start_loc[e] + count[e]] = e

  The other entries of `m_indices` keep their values.
inputs:
  num_recv_tokens_per_expert: "[experts] int32, each 0 or more"
  m_indices: "[rows] int32, all -1; rows is a multiple of 128 with room for every padded run, and may have none to spare"
layouts:
  num_recv_tokens_per_expert: contiguous
  m_indices: contiguous
outputs:
  expert_start_loc: {about: each expert's first row, shape: num_recv_tokens_per_expert.shape, dtype: int32, tolerance: exact}
  m_indices: {about: each row's expert, tolerance: exact}
notes:
  - The task is the first of the two kernels that upstream's launcher runs. The second copies the tokens, and advances `expert_start_loc` as it does.
  - Upstream takes `expert_start_loc` as a buffer. A port allocates it.
  - Each of upstream's programs stores all of `expert_start_loc` and then loads one entry, with no barrier between. The task runs it with one warp, so that no other warp can load too early.
  - Even the largest call in serving moves too few bytes to matter, so the task is about the cost of one launch.
work:
  bytes_read: nbytes(num_recv_tokens_per_expert)
  bytes_written: nbytes(expert_start_loc) + 4 * num_recv_tokens_per_expert.sum()
cases:
  - {id: deepseek_ep8, tokens: 4096, experts: 256, topk: 8, local: 32}
  - {id: qwen3_decode, tokens: 255, experts: 128, topk: 8}
  - {id: one_expert, tokens: 1023, experts: 2, topk: 1, local: 1}
  - {id: full_runs, tokens: 128, experts: 7, topk: 4, idle: 3}
  - {id: one_row_over, tokens: 129, experts: 6, topk: 4, idle: 2}
  - {id: idle_experts, tokens: 1023, experts: 60, topk: 3, idle: 50}
  - {id: one_token, tokens: 1, experts: 16, topk: 8}
  - {id: exact_fit, tokens: 700, experts: 32, topk: 8, idle: 5, exact_fit: true}
performance:
  - {id: deepseek_v3_ep8_prefill, tokens: 16384, experts: 256, topk: 8, local: 32}
  - {id: qwen3_235b_prefill, tokens: 4096, experts: 128, topk: 8}
between: {}
ranges:
  tokens: {min: 200, max: 2000}
  experts: {min: 16, max: 64}
  topk: {min: 2, max: 8}
  local: [null, 12]
  idle: [0, 5]
  exact_fit: [true, false]

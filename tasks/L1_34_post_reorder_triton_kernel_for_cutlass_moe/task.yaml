schema_version: 1
version: 2
title: Sum and scale each token's expert outputs
category: moe
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/moe/ep_moe/kernels.py
  kernel: post_reorder_triton_kernel_for_cutlass_moe
  launcher: post_reorder_for_cutlass_moe
callers: [sglang/srt/layers/moe/cutlass_w4a8_moe.py:213]
semantics: |
  Sum what this rank's experts made of each token, in fp32, and scale the sum:

      output[t] = routed_scaling_factor * sum(
          topk_weights[t, j] * down_output[src2dst[t * topk + j]]
          for j in range(topk) if topk_ids[t, j] != num_local_experts
      )

  A token with no expert here gets zeros.
inputs:
  down_output: >-
    [rows, hidden_size] with rows >= num_tokens * topk, in the order of the experts. A row that no expert of this
    rank wrote may hold anything, NaN too.
  src2dst: "[num_tokens * topk] int32, distinct: the row of each choice"
  topk_ids: "[num_tokens, topk] int32; num_local_experts stands for an expert of another rank"
  topk_weights: "[num_tokens, topk] float32"
  num_local_experts: int
  topk: int
  num_tokens: int
  hidden_size: int, at most 16384
  routed_scaling_factor: float
layouts:
  down_output: contiguous
  src2dst: contiguous
  topk_ids: contiguous
  topk_weights: contiguous
pool:
  caches: [down_output]
  indices: {src2dst: 1}
outputs:
  output: {about: the weighted sums, shape: "num_tokens, hidden_size", dtype: down_output.dtype, tolerance: elementwise}
preconditions:
  - The output has fewer than 2 ** 31 elements.
notes:
  - Upstream takes the output buffer as an argument. A port allocates it.
work:
  vector_flops: 2 * hidden * (topk_ids != num_local_experts).sum()
  bytes_read: nbytes(topk_ids) + (nbytes(down_output[0]) + 8) * (topk_ids != num_local_experts).sum()
  bytes_written: nbytes(output)
cases:
  - {id: deepseek_ep4, tokens: 17, hidden: 7168, experts: 256, local: 64, topk: 8, dtype: bfloat16}
  - {id: one_token, tokens: 1, hidden: 4096, experts: 128, topk: 8, dtype: bfloat16, factor: 1.0}
  - {id: large_values, tokens: 127, hidden: 1023, experts: 8, local: 4, topk: 2, dtype: float16, scale: 2000}
  - {id: narrow, tokens: 255, hidden: 127, experts: 16, local: 8, topk: 3, dtype: float32, factor: 2.827}
  - {id: tiny_values, tokens: 7, hidden: 513, experts: 8, topk: 6, dtype: bfloat16, scale: 1e-4}
  - {id: many_tokens, tokens: 4500, hidden: 33, experts: 4, local: 3, topk: 1, dtype: bfloat16}
  - {id: unwritten_rows, tokens: 33, hidden: 1024, experts: 256, local: 32, topk: 8, dtype: bfloat16, unwritten: true}
  - {id: fused_shared_expert, tokens: 19, hidden: 1024, experts: 257, topk: 9, dtype: bfloat16}
  - {id: far_rows, tokens: 5, hidden: 7168, experts: 256, topk: 8, dtype: bfloat16, far: true}
performance:
  - {id: deepseek_v3_tp8_prefill, tokens: 4096, hidden: 7168, experts: 256, topk: 8, dtype: bfloat16}
  - {id: qwen3_235b_ep2_decode, tokens: 256, hidden: 4096, experts: 128, local: 64, topk: 8, dtype: bfloat16, factor: 1.0}
between: {}
ranges:
  tokens: {min: 8, max: 100}
  hidden: {min: 64, max: 3000}
  experts: {min: 8, max: 32}
  local: [null, 7]
  topk: {min: 1, max: 8}
  dtype: [bfloat16, float16, float32]
  factor: [1.0, 2.5]
  unwritten: [true, false]

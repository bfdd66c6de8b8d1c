schema_version: 1
version: 2
title: Sum each received token's expert outputs
category: moe
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/moe/ep_moe/kernels.py
  kernel: deepep_post_reorder_triton_kernel
callers: [sglang/srt/layers/moe/cutlass_w4a8_moe.py:404]
semantics: |
  Before DeepEP's combine, sum what this rank's experts made of each token:

      d[j] = src2dst[t * topk + j]
      output[t] = sum(topk_weights[t, j] * down_output[d[j]] for j in range(topk) if d[j] >= 0)
inputs:
  down_output: "[rows, hidden], in the order of the experts; it may have rows that no choice uses"
  src2dst: "[tokens * topk] int64; any negative value stands for an expert of another rank"
  topk_weights: "[tokens, topk] float32"
layouts:
  down_output: contiguous
  src2dst: contiguous
  topk_weights: contiguous
pool:
  caches: [down_output]
  indices: {src2dst: 1}
outputs:
  output:
    about: the weighted sums
    shape: topk_weights.shape[0], down_output.shape[1]
    dtype: down_output.dtype
    tolerance: dot
preconditions:
  - No row occurs twice in `src2dst`, and every token has at least one.
notes:
  - Upstream has no launcher. Its kernel takes the output buffer, which a port allocates, and a `topk_ids_ptr` that it never reads.
  - Upstream rounds the weights, each product and each partial sum to the dtype of `down_output`. A port need not.
work:
  vector_flops: 2 * hidden * (src2dst >= 0).sum() - output.numel()
  bytes_read: nbytes(src2dst) + (nbytes(down_output[0]) + 4) * (src2dst >= 0).sum()
  bytes_written: nbytes(output)
cases:
  - {id: deepseek_ep8, tokens: 33, hidden: 7168, local: 32, topk: 8, dtype: bfloat16}
  - {id: one_token, tokens: 1, hidden: 4096, local: 16, topk: 8, dtype: bfloat16, share: 0.5}
  - {id: all_local, tokens: 127, hidden: 1023, local: 8, topk: 8, dtype: float16, share: 1}
  - {id: narrow, tokens: 255, hidden: 127, local: 8, topk: 3, dtype: float32, share: 0.5}
  - {id: one_choice, tokens: 1023, hidden: 32, local: 4, topk: 1, dtype: bfloat16, scale: 1e-3}
  - {id: large_values, tokens: 7, hidden: 513, local: 8, topk: 6, dtype: float16, share: 0.7, scale: 3000}
  - {id: spare_rows, tokens: 19, hidden: 1024, local: 33, topk: 9, dtype: bfloat16, share: 0.3, spare_rows: true}
  - {id: far_rows, tokens: 5, hidden: 7168, local: 32, topk: 8, dtype: bfloat16, spare_rows: true, far: true}
performance:
  - {id: deepseek_v3_ep8_prefill, tokens: 8192, hidden: 7168, local: 32, topk: 8, dtype: bfloat16}
  - {id: qwen3_235b_ep4, tokens: 1024, hidden: 4096, local: 32, topk: 8, dtype: bfloat16, share: 0.2}
between: {}
ranges:
  tokens: {min: 1, max: 100}
  hidden: {min: 64, max: 3000}
  local: {min: 8, max: 32}
  topk: {min: 1, max: 8}
  dtype: [bfloat16, float16, float32]
  share: [0.1, 0.5, 1]
  spare_rows: [true, false]

schema_version: 1
version: 2
title: Gather and sum expert outputs after DeepGEMM
category: moe
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fused_moe/deep_gemm_utils.py
  kernel: _fwd_kernel_ep_gather
  launcher: ep_gather
callers:
  - vllm/model_executor/layers/fused_moe/deep_gemm_utils.py:420
  - vllm/model_executor/layers/fused_moe/deep_gemm_moe.py:278
semantics: |
  Sum what this rank's experts made of each token, in fp32:

      e[j] = recv_topk_ids[t, j]
      e[j] = expert_map[e[j]]                         # only with a map, and where e[j] is not -1
      output[t] = sum(recv_topk_weight[t, j] * input_tensor[input_index[t, j]] for j in range(topk) if e[j] >= 0)

  A token with no expert here gets zeros.
inputs:
  input_tensor: "[rows, hidden], with each expert's rows padded to a multiple of 128. The padding may hold anything, NaN too."
  recv_topk_ids: "[tokens, topk] int32 or int64; -1 stands for no expert"
  recv_topk_weight: "[tokens, topk] float32"
  input_index: "[tokens, topk] int32; where e[j] is negative it is uninitialised, and may be out of range"
  expert_map: "[experts] int32, each expert's index on this rank or -1; or None"
layouts:
  input_tensor: [0]
  recv_topk_ids: contiguous
  recv_topk_weight: contiguous
  input_index: contiguous
  expert_map: contiguous
outputs:
  output:
    about: the weighted sums
    shape: recv_topk_ids.shape[0], input_tensor.shape[1]
    dtype: input_tensor.dtype
    tolerance: elementwise
preconditions:
  - "`hidden` is a multiple of 1024 up to 16384, or a power of two from 32 to 512."
  - "`input_tensor` spans fewer than 2 ** 31 elements, since upstream's offsets are int32."
notes:
  - Upstream takes the output buffer as its argument `output_tensor`. A port allocates it.
work:
  vector_flops: 2 * hidden * (mapped(recv_topk_ids, expert_map) >= 0).sum()
  bytes_read: >-
    (nbytes(input_tensor[0]) + 8) * (mapped(recv_topk_ids, expert_map) >= 0).sum() + nbytes(recv_topk_ids)
    + 4 * distinct(recv_topk_ids) * (expert_map is not None)
  bytes_written: nbytes(output)
cases:
  - {id: deepseek_width, tokens: 17, hidden: 7168, experts: 16, local: 4, topk: 8, dtype: bfloat16}
  - {id: one_token, tokens: 1, hidden: 2048, experts: 4, topk: 2, dtype: bfloat16, ids_dtype: int32}
  - {id: dropped_choices, tokens: 127, hidden: 512, experts: 8, topk: 6, dtype: float16, dropped: 0.3, scale: 3000}
  - {id: dropped_and_mapped, tokens: 255, hidden: 128, experts: 16, local: 8, topk: 3, dtype: float32, dropped: 0.2, pad: 8}
  - {id: tiny_values, tokens: 7, hidden: 1024, experts: 4, topk: 4, dtype: bfloat16, scale: 1e-4}
  - {id: many_tokens, tokens: 2100, hidden: 32, experts: 4, local: 3, topk: 1, dtype: bfloat16}
  - {id: unwritten_padding, tokens: 33, hidden: 1024, experts: 16, local: 4, topk: 8, dtype: bfloat16, unwritten: true, as_views: true}
  - {id: few_local_choices, tokens: 2, hidden: 1024, experts: 256, local: 2, topk: 8, dtype: bfloat16, unwritten: true}
performance:
  - {id: deepseek_v3_ep8_prefill, tokens: 4096, hidden: 7168, experts: 256, local: 32, topk: 8, dtype: bfloat16}
  - {id: qwen3_30b_prefill, tokens: 2048, hidden: 2048, experts: 128, topk: 8, dtype: bfloat16}
between: {local: 5}
ranges:
  tokens: {min: 8, max: 100}
  hidden: [64, 256, 1024, 2048, 3072]
  experts: {min: 8, max: 12}
  local: [null, 5]
  topk: {min: 1, max: 8}
  dtype: [bfloat16, float16, float32]
  dropped: [0, 0.2]
  ids_dtype: [int32, int64]
  pad: [0, 64]
  unwritten: [true, false]

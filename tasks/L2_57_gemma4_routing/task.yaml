schema_version: 1
title: Gemma 4's expert router
category: moe
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/model_executor/models/gemma4.py
  kernel: _gemma4_routing_kernel
  launcher: gemma4_fused_routing_kernel_triton
callers: [vllm/model_executor/models/gemma4.py:410]
semantics: |
  Pick each token's best `topk` experts, best first. Of two equal logits, the one with the lower index comes first. In fp32:

      ids[t] = the indices of the topk largest of gating_output[t]
      weights[t] = softmax(gating_output[t, ids[t]]) * per_expert_scale[ids[t]]

  The softmax runs over the chosen experts only. Where `is_padding[t]` is true, all ids are -1 and all weights are 0.
inputs:
  gating_output: "[tokens, experts] float32 or bfloat16, the router's logits"
  topk: int, from 1 to 8 and at most experts
  per_expert_scale: "[experts] bfloat16 or float32"
  is_padding: "[tokens] bool, or None if no row is padding"
layouts:
  gating_output: contiguous
  per_expert_scale: contiguous
  is_padding: contiguous
outputs:
  weights: {about: the chosen experts' weights, shape: "gating_output.shape[0], topk", dtype: float32, tolerance: elementwise}
  ids: {about: the chosen experts, shape: "gating_output.shape[0], topk", dtype: int32, tolerance: exact}
preconditions:
  - There are at most 256 experts.
  - Logits are finite, except in rows of padding, which may hold NaN.
  - No logit is -0.0. Upstream sorts the bits, and would rank it below 0.0.
notes:
  - The ranking takes the logits as they are given, so every id is compared, however near two logits are.
metamorphic:
  - {permute: {gating_output: 0, weights: 0, ids: 0}}
work:
  vector_flops: tokens * (experts + 5 * topk)
  bytes_read: nbytes(gating_output, is_padding) + min(experts, tokens * topk) * per_expert_scale.itemsize
  bytes_written: nbytes(weights, ids)
cases:
  - {id: gemma4_26b, tokens: 129}
  - {id: one_token, tokens: 1}
  - {id: padded_graph, tokens: 64, padding: 13}
  - {id: many_ties, tokens: 127, step: 1}
  - {id: last_bits_decide, tokens: 63, mean: 1, scale: 1e-5}
  - {id: past_exp_range, tokens: 65, mean: 100, scale: 20}
  - {id: all_negative, tokens: 255, experts: 60, topk: 3, mean: -200, scale_dtype: float32}
  - {id: every_expert, tokens: 33, experts: 7, topk: 7, dtype: bfloat16, padding: 2}
  - {id: one_choice, tokens: 31, experts: 256, topk: 1, dtype: bfloat16}
performance:
  - {id: gemma4_26b_long_prefill, tokens: 16384}
  - {id: gemma4_26b_padded_prefill, tokens: 4096, padding: 37}
between: {}
ranges:
  tokens: {min: 8, max: 400}
  router: [{experts: 128, topk: 8}, {experts: 96, topk: 6}, {experts: 32, topk: 4}]
  padding: [null, 0, 5]
  scale: [0.5, 2, 8]
  mean: [-5, 0]
  step: [null, 0.25]

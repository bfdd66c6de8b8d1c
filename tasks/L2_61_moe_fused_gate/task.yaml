schema_version: 1
title: Fused expert scoring and top-k routing
category: moe
upstream:
  package: sglang
  version: 1.0.1
  path: sglang/kernels/ops/moe/moe_fused_gate.py
  kernel: _router_triton_kernel
callers: [sglang/srt/layers/moe/topk.py:2220, sglang/srt/layers/moe/topk.py:2370, sglang/srt/multimodal/dsv41/vl_routing.py:64]
semantics: |
  For each token `t`, in fp32, with `x = scores[t]` and `b = bias_alt if input_ids[t] == bias_alt_token_id else bias`:

      scoring_func      weight                      key
      "sigmoid"         1 / (1 + exp(-x))           weight + b
      "sqrtsoftplus"    sqrt(log(1 + exp(x)))       weight + b
      "softmax"         softmax(x)                  x

  When `num_expert_group > 1`, the experts form that many equal groups of neighbours. A group's score is the sum
  of its two largest keys, and only experts of the best `topk_group` groups can be chosen. Then:

      routed = topk - num_fused_shared_experts
      indices[t, :routed] = the experts with the largest keys, the best first
      w = weight[indices[t, :routed]]
      if renormalize:
          w = w / (sum(w) + renormalize_epsilon)                # w stays 0 where this divisor is 0
      weights[t, :routed] = w * routed_scaling_factor if apply_routed_scaling_factor_on_output else w

      indices[t, routed + j] = experts + j                      # the shared experts
      weights[t, routed + j] = 1 if apply_routed_scaling_factor_on_output else 1 / routed_scaling_factor

  The lowest number wins a tie, among groups and among experts.

  A padding row gets the weights 0 and the indices -1. Row `t` is padding if `t >= num_token_non_padded`, or if
  `t % share >= dp_real_rows[t // share]`, where `share = tokens // len(dp_real_rows)`.
inputs:
  scores: >-
    [tokens, experts] float32, bfloat16 or float16; finite, but padding rows may hold NaN.
    On an idle data-parallel rank, tokens may be 0.
  bias: "[experts] float32 or bfloat16; None for softmax"
  topk: int, at most 16, with the shared experts
  scoring_func: '"sigmoid", "sqrtsoftplus" or "softmax"'
  num_fused_shared_experts: int
  renormalize: bool
  routed_scaling_factor: float, positive
  apply_routed_scaling_factor_on_output: bool
  num_expert_group: int, which divides experts; above 1 only for sigmoid
  topk_group: int
  bias_alt: like bias, for image tokens; or None
  input_ids: "[tokens] int64; None when bias_alt is"
  bias_alt_token_id: int; None when bias_alt is
  num_token_non_padded: "[1] int32, from 0 to tokens; or None"
  dp_real_rows: "[ranks] int64, the real rows of each data-parallel rank, where ranks divides tokens; or None"
  renormalize_epsilon: float, 0 or 1e-20
  sqrtsoftplus_log1p: bool; it picks one of upstream's two ways to the same value, and a port may ignore it
layouts:
  scores: rows
  bias: contiguous
  bias_alt: contiguous
  input_ids: contiguous
  num_token_non_padded: contiguous
  dp_real_rows: contiguous
outputs:
  weights: {about: the weight of each choice, shape: "len(scores), topk", dtype: float32, tolerance: elementwise}
  indices: {about: the chosen experts, shape: "len(scores), topk", dtype: int32, tolerance: exact}
preconditions:
  - There are at most 1024 experts. A group has at least two, and the kept groups have at least `routed` together.
  - Unless the function is softmax, no score lies between -150 and -70, where its exponential underflows in fp32.
notes:
  - >-
    A row is not compared if its choices or their order hang on a gap below about 1e-5 of the size of its keys.
    Exact ties, which come from equal inputs, are compared.
  - For very negative scores, `1 + exp(x)` rounds to 1 in fp32. The weights must still be right, as with `log1p`.
  - >-
    The launcher hands some shapes to native kernels. The task is the Triton kernel for every shape. Left out are
    soft capping, which no caller uses, the order of NaN scores, and a third output in FlashInfer's packed form.
work:
  vector_flops: 4 * experts * live(inputs).sum()
  bytes_read: >-
    nbytes(bias, bias_alt, num_token_non_padded, dp_real_rows)
    + (experts * scores.element_size() + 8 * (input_ids is not None)) * live(inputs).sum()
  bytes_written: nbytes(weights, indices)
cases:
  - {id: deepseek_v3_groups, tokens: 63, experts: 256, topk: 9, shared: 1, groups: 8, topk_group: 4, factor: 2.5}
  - {id: qwen3_softmax_views, tokens: 127, experts: 128, topk: 8, scoring_func: softmax, dtype: bfloat16, padding: 5, as_views: true}
  - {id: deepseek_v4, tokens: 64, experts: 384, topk: 6, scoring_func: sqrtsoftplus, bias_dtype: bfloat16, factor: 1.5, apply: true, ranks: 4, shifts: [0, -12, -25]}
  - {id: deepseek_v41_images, tokens: 63, experts: 160, topk: 6, shared: 2, scoring_func: sqrtsoftplus, images: true, factor: 1.5, apply: true, padding: 3, shifts: [0, 19, -25, 0, -900]}
  - {id: kimi_k3, tokens: 7, experts: 896, topk: 16, dtype: bfloat16}
  - {id: plain_softmax, tokens: 255, experts: 60, topk: 4, scoring_func: softmax, dtype: float16, renormalize: false, shifts: [0, 200, -200]}
  - {id: tied_groups, tokens: 201, experts: 36, topk: 3, groups: 3, topk_group: 2, ties: true, renormalize: false}
  - {id: vanishing_weights, tokens: 33, experts: 24, topk: 2, shifts: [0, -30, -900]}
  - {id: empty_batch, tokens: 0, experts: 128, topk: 6, factor: 2.5}
  - {id: sums_near_epsilon, tokens: 33, experts: 24, topk: 2, images: true, shifts: [0, -44, -47, -52]}
performance:
  - {id: deepseek_v3_prefill, tokens: 16384, experts: 256, topk: 9, shared: 1, groups: 8, topk_group: 4, factor: 2.5}
  - {id: qwen3_next_prefill, tokens: 8192, experts: 512, topk: 10, scoring_func: softmax, dtype: bfloat16}
between: {}
ranges:
  tokens: {min: 8, max: 256, step: 4}
  model:
    - {experts: 256, topk: 8, groups: 8, topk_group: 4}
    - {experts: 96, topk: 5, shared: 1, groups: 4, topk_group: 2, ties: true}
    - {experts: 160, topk: 8, dtype: bfloat16}
    - {experts: 32, topk: 4, scoring_func: softmax, dtype: bfloat16}
    - {experts: 512, topk: 10, scoring_func: softmax, dtype: float16}
    - {experts: 256, topk: 7, shared: 1, scoring_func: sqrtsoftplus, bias_dtype: bfloat16}
    - {experts: 384, topk: 6, scoring_func: sqrtsoftplus, images: true}
  renormalize: [true, true, false]
  factor: [1, 2.5]
  apply: [true, false]
  padding: [null, 0, 3]
  ranks: [0, 2, 4]

schema_version: 1
version: 2
title: Expert router for large batches
category: moe
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/moe/router.py
  kernel: fused_moe_router_tensorcore_kernel
  launcher: fused_moe_router_tensorcore
callers: [sglang/srt/layers/moe/router.py:371]
semantics: |
  Score the experts for each token, and pick the best `topk`, best first. In fp32:

      logits = x @ router_weight.T
      logits = moe_softcapping * tanh(logits / moe_softcapping)     # unless moe_softcapping is 0
      logits = logits + correction_bias                             # only when given
      topk_ids[t] = the indices of the topk largest of logits[t], in descending order
      topk_weights[t] = softmax(logits[t])[topk_ids[t]]

  The softmax runs over all experts, and the chosen weights are not normalised again. An id is not compared when
  its logit is within 0.001 (0.01 with float32 weights) of the one ranked just above or below it.
inputs:
  x: "[tokens, hidden]"
  router_weight: "[experts, hidden], in the dtype of x or in float32"
  topk: int
  moe_softcapping: float
  correction_bias: "[experts] float32, or None"
layouts:
  x: contiguous
  router_weight: contiguous
  correction_bias: contiguous
outputs:
  topk_weights:
    about: the chosen experts' probabilities
    shape: x.shape[0], topk
    dtype: float32
    tolerance: reduction
    narrowest: tf32 if router_weight.dtype == float32 else None
  topk_ids: {about: the chosen experts, shape: "x.shape[0], topk", dtype: int32, tolerance: exact}
preconditions:
  - "`topk` is 1 or 2, `experts` is from 2 to 256, and `hidden` is a multiple of 256."
notes:
  - Upstream's launcher also takes three tile sizes. A port picks its own.
  - Upstream multiplies as tf32. That is exact for 16-bit inputs, and drops the low bits of float32 weights.
  - Upstream forms tanh from exp(2 * logits / moe_softcapping), which gives NaN once a logit is 44 times the cap. No case comes near that.
  - Upstream's option for data-parallel attention, which replaces the NaN logits of padding tokens, is left out.
  - Only Grok uses it in serving, with float32 weights, a cap of 30 and no bias.
work:
  cube_flops: 2 * tokens * experts * hidden
  cube_dtype: x.dtype
  vector_flops: 3 * tokens * experts
  bytes_read: nbytes(x, router_weight, correction_bias)
  bytes_written: nbytes(topk_weights, topk_ids)
cases:
  - {id: grok2, tokens: 65, hidden: 8192, experts: 8, topk: 2, dtype: bfloat16, weight_dtype: float32}
  - {id: grok1_one_token, tokens: 1, hidden: 6144, experts: 8, topk: 2, dtype: bfloat16}
  - {id: tight_cap, tokens: 127, hidden: 1024, experts: 11, topk: 2, dtype: float16, cap: 2.0, bias: true}
  - {id: no_cap, tokens: 1023, hidden: 256, experts: 3, topk: 1, dtype: bfloat16, cap: 0.0, scale: 3}
  - {id: tiny_logits, tokens: 255, hidden: 256, experts: 2, topk: 2, dtype: bfloat16, bias: true, scale: 0.05}
  - {id: large_logits, tokens: 64, hidden: 512, experts: 256, topk: 2, dtype: bfloat16, scale: 12}
  - {id: past_exp_range, tokens: 33, hidden: 256, experts: 60, topk: 1, dtype: float16, cap: 0.0, scale: 40}
  - {id: long_batch, tokens: 1601, hidden: 256, experts: 8, topk: 2, dtype: bfloat16, weight_dtype: float32}
performance:
  - {id: grok2_prefill, tokens: 4096, hidden: 8192, experts: 8, topk: 2, dtype: bfloat16, weight_dtype: float32}
  - {id: grok1_prefill, tokens: 8192, hidden: 6144, experts: 8, topk: 2, dtype: bfloat16, weight_dtype: float32}
between: {}
ranges:
  tokens: {min: 4, max: 300}
  hidden: {min: 256, max: 4096, step: 256}
  experts: {min: 2, max: 40}
  topk: [1, 2]
  dtype: [bfloat16, float16]
  weight_dtype: [null, float32]
  cap: [0.0, 5.0, 30.0]
  bias: [true, false]

schema_version: 1
version: 2
title: Expert router for small batches
category: moe
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/moe/router.py
  kernel: fused_moe_router_cudacore_kernel
  launcher: fused_moe_router_cudacore
callers: [sglang/srt/layers/moe/router.py:383]
semantics: |
  Score the experts for each token, and pick the best `topk`, best first. In fp32:

      logits = x @ router_weight.T
      logits = moe_softcapping * tanh(logits / moe_softcapping)     # unless moe_softcapping is 0
      logits = logits + correction_bias                             # only when given
      topk_ids[t] = the indices of the topk largest of logits[t], in descending order
      topk_weights[t] = softmax(logits[t])[topk_ids[t]]

  The softmax runs over all experts, and the chosen weights are not normalised again. An id is not compared when
  its logit is within 0.001 of the one ranked just above or below it.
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
    tolerance: elementwise
  topk_ids: {about: the chosen experts, shape: "x.shape[0], topk", dtype: int32, tolerance: exact}
preconditions:
  - "`experts` is a power of two from 2 to 64, and `topk` is from 1 to `experts`."
notes:
  - Upstream forms tanh from exp(2 * logits / moe_softcapping), which gives NaN once a logit is 44 times the cap. No case comes near that.
  - The work leaves out the FLOPs of the product, since a port may do it on either unit.
  - Only Grok uses it in serving, with float32 weights, a cap of 30 and no bias.
work:
  vector_flops: 3 * tokens * experts
  bytes_read: nbytes(x, router_weight, correction_bias)
  bytes_written: nbytes(topk_weights, topk_ids)
cases:
  - {id: grok2, tokens: 33, hidden: 8192, experts: 8, topk: 2, dtype: bfloat16, weight_dtype: float32}
  - {id: grok1_decode, tokens: 1, hidden: 6144, experts: 8, topk: 2, dtype: bfloat16}
  - {id: tight_cap, tokens: 127, hidden: 1023, experts: 16, topk: 4, dtype: float16, cap: 2.0, bias: true}
  - {id: no_cap, tokens: 255, hidden: 127, experts: 4, topk: 1, dtype: float32, cap: 0.0, scale: 3}
  - {id: every_expert, tokens: 63, hidden: 255, experts: 8, topk: 8, dtype: bfloat16, cap: 0.0, bias: true, scale: 0.05}
  - {id: large_logits, tokens: 65, hidden: 512, experts: 64, topk: 3, dtype: bfloat16, scale: 12}
  - {id: past_exp_range, tokens: 31, hidden: 64, experts: 32, topk: 2, dtype: float16, cap: 0.0, scale: 40}
performance:
  - {id: grok2_decode, tokens: 256, hidden: 8192, experts: 8, topk: 2, dtype: bfloat16, weight_dtype: float32}
  - {id: grok1_decode_batch, tokens: 511, hidden: 6144, experts: 8, topk: 2, dtype: bfloat16, weight_dtype: float32}
between: {}
ranges:
  tokens: {min: 4, max: 100}
  hidden: {min: 32, max: 4096}
  experts: [4, 8, 16]
  topk: {min: 1, max: 4}
  dtype: [bfloat16, float16]
  weight_dtype: [null, float32]
  cap: [0.0, 5.0, 30.0]
  bias: [true, false]
  scale: [1, 3]

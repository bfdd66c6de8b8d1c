schema_version: 1
title: Attention over the residuals of earlier layers
category: normalization
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/models/kimi_k3/nvidia/ops/attn_res.py
  kernel: _attn_res_kernel
callers:
  - vllm/models/kimi_k3/nvidia/model.py:983
  - vllm/models/kimi_k3/nvidia/model.py:1408
  - vllm/model_executor/models/alice_ai.py:176
semantics: |
  Kimi K3 keeps each token's residual from each finished block of layers, and a layer's input is a weighted mean of those.
  For each token `t`, first in place:

      prefix[t] = prefix[t] + delta[t]                    # only when delta is given; rounded to the dtype of prefix
      blocks[t, block_write_idx] = prefix[t]              # only when block_write_idx >= 0

  The sources `v[i]` are `blocks[t, :num_blocks]`, and then the rounded `prefix[t]`. In fp32:

      logits[i] = sum(v[i] * norm_weight * qk_weight) / sqrt(mean(v[i] ** 2) + eps)
      m = sum(softmax(logits)[i] * v[i] for each source i)
      output[t] = m / sqrt(mean(m ** 2) + output_norm_eps) * output_norm_weight      # or just m, without that weight
inputs:
  prefix: "[tokens, hidden] bfloat16 or float16. In a call that updates nothing, it may be the view blocks[:, num_blocks]."
  delta: like prefix, or None
  blocks: "[tokens, slots, hidden] in the dtype of prefix, with slots >= num_blocks. The slots from num_blocks on may hold NaN."
  norm_weight: "[hidden], in the dtype of prefix"
  qk_weight: "[hidden], in the dtype of prefix"
  output_norm_weight: "[hidden] in the dtype of prefix, or None"
  num_blocks: int, from 0 to 12
  block_write_idx: int, either -1 or num_blocks
  eps: float
  output_norm_eps: float
layouts:
  prefix: [0]
  delta: [0]
  blocks: [0]
  norm_weight: contiguous
  qk_weight: contiguous
  output_norm_weight: contiguous
outputs:
  output: {about: the next layer's input, shape: prefix.shape, dtype: prefix.dtype, tolerance: elementwise}
  prefix: {about: the running sum of this block of layers, tolerance: exact}
  blocks: {about: the finished blocks' residuals, tolerance: exact}
preconditions:
  - "`hidden` is at most 8192, and no tensor spans 2^31 elements. Upstream takes larger ones, which Kimi K3 reaches at about 37,000 tokens in a step."
notes:
  - On NVIDIA's SM100, upstream's launcher calls native code in place of this kernel. Programmatic dependent launch is left out.
work:
  vector_flops: prefix.numel() * (has_delta + 6 * (num_blocks + 1) * (num_blocks > 0) + 4 * has_output_norm)
  bytes_read: nbytes(prefix, delta, blocks[:, :num_blocks], output_norm_weight) + (num_blocks > 0) * nbytes(norm_weight, qk_weight)
  bytes_written: nbytes(output) * (1 + has_delta + writes_block)
cases:
  - {id: kimi_k3_decode, tokens: 9, hidden: 7168, num_blocks: 5, spare: 3}
  - {id: first_layer, tokens: 5, hidden: 7168, num_blocks: 0, spare: 8, has_delta: false, writes_block: true}
  - {id: last_layer, tokens: 1, hidden: 7168, num_blocks: 8, spare: 0, has_output_norm: false}
  - {id: block_boundary, tokens: 257, hidden: 320, num_blocks: 3, writes_block: true, dtype: float16}
  - {id: prefix_in_blocks, tokens: 33, hidden: 2048, num_blocks: 11, has_delta: false, has_output_norm: false, prefix_in_blocks: true}
  - {id: past_exp_range, tokens: 63, hidden: 127, num_blocks: 4, sharpness: 80, scale: 300, dtype: float16}
  - {id: tiny_values, tokens: 31, hidden: 200, num_blocks: 1, has_delta: false, scale: 2e-3}
  - {id: views, tokens: 65, hidden: 512, num_blocks: 2, spare: 2, writes_block: true, as_views: true}
performance:
  - {id: kimi_k3_prefill, tokens: 1024, hidden: 7168, num_blocks: 7, writes_block: true}
  - {id: kimi_k3_decode_batch, tokens: 128, hidden: 7168, num_blocks: 4, spare: 4}
between: {}
ranges:
  tokens: {min: 1, max: 80}
  hidden: [384, 1000, 2048, 7168]
  num_blocks: {min: 0, max: 8}
  dtype: [bfloat16, float16]
  has_delta: [true, false]
  writes_block: [true, false]
  has_output_norm: [true, false]
  scale: [0.05, 1, 30]

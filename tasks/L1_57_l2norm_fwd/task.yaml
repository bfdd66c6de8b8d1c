schema_version: 1
title: Scale queries and keys to length 1
category: normalization
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/third_party/flash_linear_attention/ops/l2norm.py
  kernel: l2norm_fwd_kernel2
callers:
  - vllm/models/kimi_k3/nvidia/ops/third_party/kda/chunk.py:713
  - vllm/models/glm5next/nvidia/ops/third_party/kda/kernels.py:1125
  - vllm/models/nemotron_shortcut/nvidia/gdp.py:866
semantics: |
  For each row, in fp32:

      output = X / sqrt(sum(X * X) + eps)
inputs:
  X: "[rows, dim], bf16, fp16 or fp32; a row is one head of one token, and it can be all zeros"
  eps: float
layouts: {X: contiguous}
outputs:
  output: {about: the scaled rows, shape: X.shape, dtype: X.dtype, tolerance: elementwise}
preconditions:
  - "`dim` is a multiple of 8, up to 256."
  - "`X` has fewer than `2 ** 31` elements, since upstream's offsets are int32."
notes:
  - The launcher `l2norm_fwd` merges all axes but the last, and allocates the output.
  - The squares of fp16 values can overflow in fp16.
metamorphic:
  - {permute: {X: 0, output: 0}}
work:
  vector_flops: 3 * X.numel() - len(X)
  bytes_read: nbytes(X)
  bytes_written: nbytes(output)
cases:
  - {id: kimi_k3_tp8, tokens: 131, heads: 12, dim: 128, dtype: bfloat16}
  - {id: one_row, tokens: 1, heads: 1, dim: 128, dtype: bfloat16}
  - {id: whole_tiles, tokens: 8, heads: 32, dim: 128, dtype: bfloat16, zeros: 5}
  - {id: near_eps, tokens: 33, heads: 3, dim: 128, dtype: bfloat16, scale: 0.0001}
  - {id: large_fp16, tokens: 63, heads: 5, dim: 96, dtype: float16, scale: 2000}
  - {id: ragged_fp32, tokens: 611, heads: 3, dim: 72, dtype: float32, zeros: 3}
  - {id: far_below_eps, tokens: 11, heads: 3, dim: 72, dtype: float32, scale: 0.00000001}
  - {id: widest, tokens: 31, heads: 2, dim: 256, dtype: float16, scale: 0.01}
performance:
  - {id: kimi_linear_prefill, tokens: 4096, heads: 32, dim: 128, dtype: bfloat16}
  - {id: kimi_k3_tp8_prefill, tokens: 2048, heads: 12, dim: 128, dtype: bfloat16}
between: {}
ranges:
  tokens: {min: 1, max: 200}
  heads: {min: 1, max: 16}
  dim: [64, 96, 128]
  dtype: [bfloat16, float16]
  scale: [1, 0.001, 100]

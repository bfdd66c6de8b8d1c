schema_version: 1
version: 2
title: Fused mixture-of-experts matrix product
category: moe
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fused_moe/fused_moe.py
  kernel: fused_moe_kernel
  launcher: invoke_fused_moe_triton_kernel
callers:
  - vllm/model_executor/layers/fused_moe/fused_moe.py:915
  - vllm/model_executor/layers/fused_moe/fused_moe.py:2421
  - vllm/model_executor/layers/fused_moe/fused_moe.py:2458
semantics: |
  Token `t` makes `topk` choices of an expert, numbered `i = t * topk + j`. `sorted_token_ids` lists those numbers
  in blocks of `block_size_m`, and all of block `b` goes to expert `expert_ids[b]`. Only the first
  `num_tokens_post_padded[0]` entries count, and an entry of `tokens * topk` is padding. For each choice `i`,
  with its expert `e`:

      c = a[i // top_k] @ b[e].T + B_bias[e]      # accumulated in fp32; the bias only when given
      c = c * topk_weights[t, j]                  # only when mul_routed_weight
      output[t, j] = c, or 0 when e is -1

  The tables may also leave out the choices of other ranks. The output of such a choice is unspecified.

  `a` and `b` are `A` and `B` times their scales, where they have any:

      scheme                                  A_scale                B_scale
      use_int8_w8a16                          None                   [experts, n, 1] or [experts, n]
      w8a8 with block_shape = [gn, gk]        [rows, ceil(k / gk)]   [experts, ceil(n / gn), ceil(k / gk)]
      w8a8 with per_channel_quant             [rows, 1]              [experts, n, 1]
      w8a8 otherwise                          [1, 1], [1] or []      [experts, 1, 1] or [experts]

  With blocks, `a[r, x] = A[r, x] * A_scale[r, x // gk]` and `b[e, y, x] = B[e, y, x] * B_scale[e, y // gn, x // gk]`.
  The other scales broadcast, once any axes that they lack are added at the end.

  For a few tokens the engine skips the sorting. Then `sorted_token_ids` is None, and choice `i` goes to
  `expert_ids[i]`.
inputs:
  A: "[rows, k], with tokens * topk / top_k rows; in compute_type, or float8_e4m3fn or int8 under w8a8"
  B: "[experts, n, k]; in the dtype of A, or int8 under use_int8_w8a16"
  A_scale: float32, or None
  B_scale: float32, or None
  B_bias: "[experts, n] in compute_type, or None"
  topk_weights: "[tokens, topk] in float32 or the dtype of the output. It may be None without mul_routed_weight, and then top_k is topk."
  sorted_token_ids: "[capacity] int32, holding each choice at most once, in any order within an expert; the capacity need not be a multiple of the block. Or None"
  expert_ids: "[ceil(capacity / block_size_m)] int32, or [tokens * topk] int32 or int64 without sorting; -1 stands for an expert of another rank"
  num_tokens_post_padded: "[1] int32, a multiple of block_size_m"
  mul_routed_weight: bool
  top_k: int; topk when A has a row for each token, and 1 when it has one for each choice
  block_size_m: int, a power of two from 16 to 256; the block of the tables, which need not be a port's tile
  compute_type: the torch dtype of the output
  use_fp8_w8a8: bool; at most one of the three schemes is on
  use_int8_w8a8: bool
  use_int8_w8a16: bool
  per_channel_quant: bool
  block_shape: "[gn, gk], each 64 or 128, or None"
layouts:
  A: contiguous
  B: [1]
  A_scale: contiguous
  B_scale: contiguous
  B_bias: contiguous
  topk_weights: contiguous
  sorted_token_ids: contiguous
  expert_ids: contiguous
  num_tokens_post_padded: contiguous
pool:
  caches: [B, B_scale, B_bias]
  indices: {expert_ids: 1}
outputs:
  output:
    about: each choice's product
    shape: "*((len(A), top_k) if topk_weights is None else topk_weights.shape), B.shape[1]"
    dtype: compute_type
    tolerance: reduction
    narrowest: tf32
preconditions:
  - The experts of one token on this rank are distinct, and `n` is at least 16.
  - No fp8 code is NaN. Subnormal codes occur.
  - "`A`, the output and one expert's weights each have fewer than 2 ** 31 elements. All of `B` may have more."
notes:
  - Upstream takes the output buffer as its argument `C`, and `block_size_m` as part of `config`. A port allocates the output and picks its own tiles.
  - Upstream multiplies fp32 operands as tf32, and on Hopper it sums fp8 products with less than fp32's precision.
  - Upstream does not write the rows of choices that the tables leave out. The engine zeroes those rows itself, before the second product.
  - The engine can pad the weights' rows in memory. It does so on ROCm for weights that are not quantised.
work:
  cube_flops: 2 * n * k * (moe_matmul.owners(sorted_token_ids, expert_ids, block_size_m, tokens * topk) >= 0).sum()
  cube_dtype: float16 if A.dtype == float8_e4m3fn else A.dtype  # The cube has no fp8.
  bytes_read: >-
    moe_matmul.routed_bytes(
    moe_matmul.owners(sorted_token_ids, expert_ids, block_size_m, tokens * topk), top_k, [A, A_scale], [B, B_scale, B_bias])
    + 4 * num_tokens_post_padded * ((sorted_token_ids is not None) + 1 / block_size_m) + 4
    + mul_routed_weight * 4 * (moe_matmul.owners(sorted_token_ids, expert_ids, block_size_m, tokens * topk) >= 0).sum()
  bytes_written: nbytes(output[0, 0]) * moe_matmul.listed(sorted_token_ids, tokens * topk).sum()
cases:
  - {id: qwen3_gate_up, tokens: 33, experts: 4, topk: 2, n: 384, k: 2048, dtype: bfloat16}
  - {id: down_parallel_bias, tokens: 255, experts: 12, topk: 3, local: 6, idle: 2, n: 127, k: 255, dtype: float16, down: true, bias: true}
  - {id: unsorted_decode, tokens: 1, experts: 32, topk: 4, n: 65, k: 127, dtype: float32, block_m: 16, naive: true, scale: 1e-3}
  - {id: deepseek_fp8_blocks, tokens: 37, experts: 4, topk: 2, n: 320, k: 1023, dtype: bfloat16, quant: fp8_block, block_shape: [128, 128]}
  - {id: fp8_tensors, tokens: 7, experts: 32, topk: 2, n: 48, k: 320, dtype: bfloat16, block_m: 16, quant: fp8_tensor, down: true, scale: 1000}
  - {id: int8_channels, tokens: 127, experts: 5, topk: 2, n: 96, k: 200, dtype: float16, block_m: 32, quant: int8_channel, bias: true}
  - {id: int8_weights, tokens: 19, experts: 8, topk: 2, local: 5, n: 80, k: 511, dtype: float16, block_m: 16, quant: w8a16}
  - {id: padded_weights, tokens: 150, experts: 3, topk: 2, n: 128, k: 256, dtype: bfloat16, block_m: 128, has_weights: false, shuffled: true, as_views: true}
  - {id: static_fp8_long_blocks, tokens: 300, experts: 2, topk: 2, n: 64, k: 128, dtype: float16, block_m: 256, quant: fp8_tensor, scale_axes: [0, 1], has_weights: false, shuffled: true}
  - {id: remote_left_out, tokens: 70, experts: 16, topk: 4, local: 4, n: 256, k: 256, dtype: float16, quant: fp8_block, block_shape: [128, 128], down: true, omit_remote: true, shuffled: true}
  - {id: nothing_local, tokens: 1, experts: 256, topk: 2, local: 1, n: 256, k: 256, dtype: float16, quant: fp8_block, block_shape: [128, 128], down: true, omit_remote: true}
  - {id: phi_unsorted_decode, tokens: 2, experts: 16, topk: 2, n: 64, k: 192, dtype: bfloat16, block_m: 16, quant: w8a16, scale_axes: [0, 2], down: true, naive: true, ids_dtype: int64, weights_dtype: bfloat16}
  - {id: far_experts, tokens: 5, experts: 3, topk: 2, local: 2, n: 256, k: 7168, dtype: bfloat16, quant: fp8_block, block_shape: [128, 128], far: true}
  - {id: many_blocks, tokens: 80, experts: 96, topk: 2, n: 48, k: 128, dtype: bfloat16, block_m: 16, shuffled: true}
performance:
  - {id: qwen3_30b_gate_up_prefill, tokens: 4096, experts: 128, topk: 8, n: 1536, k: 2048, dtype: bfloat16}
  - {id: mixtral_8x7b_down_decode, tokens: 64, experts: 8, topk: 2, n: 4096, k: 14336, dtype: bfloat16, block_m: 16, down: true}
  - {id: deepseek_v3_tp8_fp8, tokens: 1024, experts: 256, topk: 8, n: 512, k: 7168, dtype: bfloat16, quant: fp8_block, block_shape: [128, 128]}
between: {}
ranges:
  tokens: {min: 1, max: 130}
  experts: {min: 6, max: 16}
  topk: {min: 1, max: 4}
  n: {min: 16, max: 260}
  k: {min: 16, max: 400}
  dtype: [bfloat16, float16]
  block_m: [16, 32, 64, 128, 256]
  down: [true, false]
  local: [null, 4]
  omit_remote: [true, false]
  shuffled: [true, false]
  has_weights: [true, false]
  bias: [true, false]
  naive: [false, false, false, true]
  scheme:
    - {quant: null}
    - {quant: null}
    - {quant: w8a16}
    - {quant: w8a16, scale_axes: [0, 2]}
    - {quant: fp8_tensor}
    - {quant: fp8_tensor, scale_axes: [0, 1]}
    - {quant: fp8_tensor, scale_axes: [1, 1]}
    - {quant: fp8_channel}
    - {quant: int8_channel}
    - {quant: fp8_block, block_shape: [128, 128]}
    - {quant: int8_block, block_shape: [64, 128]}

schema_version: 1
version: 2
title: Fused mixture-of-experts product with GPTQ or AWQ weights
category: moe
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fused_moe/fused_moe.py
  kernel: fused_moe_kernel_gptq_awq
  launcher: invoke_fused_moe_wna16_triton_kernel
callers:
  - vllm/model_executor/layers/fused_moe/fused_moe.py:895
  - vllm/model_executor/layers/fused_moe/fused_moe.py:2575
  - vllm/model_executor/layers/fused_moe/fused_moe.py:2608
semantics: |
  Token `t` makes `topk` choices of an expert, numbered `i = t * topk + j`. `sorted_token_ids` lists those numbers
  in blocks of `block_size_m`, and all of block `b` goes to expert `expert_ids[b]`. Only the first
  `num_tokens_post_padded[0]` entries count, and an entry of `tokens * topk` is padding. For each choice `i`,
  with its expert `e`:

      w[y, x] = (code[e, y, x] - zero[e, y, x // group]) * B_scale[e, y, x // group]
      c = A[i // top_k] @ w.T                     # accumulated in fp32
      c = c * topk_weights[t, j]                  # only when mul_routed_weight
      output[t, j] = c, or 0 when e is -1

  The tables may also leave out the choices of other ranks. The output of such a choice is unspecified.

  With 8 bits, `code` is `B` and `zero` is `B_zp`. With 4 bits a byte holds two values, the even one in its low
  half. Codes are paired along `k`, but zero points along `n`:

      code[e, y, x] = (B[e, y, x // 2] >> 4 * (x % 2)) & 15
      zero[e, y, g] = (B_zp[e, y // 2, g] >> 4 * (y % 2)) & 15

  Without `B_zp`, `zero` is 128 for 8 bits and 8 for 4 bits.
inputs:
  A: "[rows, k] bfloat16 or float16, with tokens * topk / top_k rows"
  B: "[experts, n, k] uint8, or [experts, n, k / 2] with 4 bits"
  B_scale: "[experts, n, k / group], in the dtype of A"
  B_zp: "[experts, n, k / group] uint8, or [experts, n / 2, k / group] with 4 bits; or None"
  topk_weights: "[tokens, topk] in float32 or the dtype of the output. It may be None without mul_routed_weight, and then top_k is topk."
  sorted_token_ids: "[capacity] int32, holding each choice at most once, in any order within an expert; the capacity need not be a multiple of the block"
  expert_ids: "[ceil(capacity / block_size_m)] int32; -1 stands for an expert of another rank"
  num_tokens_post_padded: "[1] int32, a multiple of block_size_m"
  mul_routed_weight: bool
  top_k: int; topk when A has a row for each token, and 1 when it has one for each choice
  block_size_m: int, a power of two from 16 to 256; the block of the tables, which need not be a port's tile
  use_int8_w8a16: bool; exactly one of the two widths is on
  use_int4_w4a16: bool
  block_shape: "[0, group], with a group of 32, 64 or 128"
layouts:
  A: contiguous
  B: contiguous
  B_scale: contiguous
  B_zp: contiguous
  topk_weights: contiguous
  sorted_token_ids: contiguous
  expert_ids: contiguous
  num_tokens_post_padded: contiguous
pool:
  caches: [B, B_scale, B_zp]
  indices: {expert_ids: 1}
outputs:
  output:
    about: each choice's product
    shape: "*((len(A), top_k) if topk_weights is None else topk_weights.shape), B.shape[1]"
    dtype: A.dtype
    tolerance: reduction
preconditions:
  - "`k` is a multiple of `group`, and of 64 too when `A` has one row. Upstream loads weights without a mask, so it overruns `B` when its tile does not divide `k`."
  - The experts of one token on this rank are distinct, and `n` is even and at least 32.
  - "`A`, the output and one expert's weights each have fewer than 2 ** 31 elements. All of `B` may have more."
notes:
  - Upstream takes the output buffer as its argument `C`, and `block_size_m` as part of `config`. A port allocates the output and picks its own tiles.
  - Upstream rounds `w` to the dtype of `A` before the product.
  - Upstream does not write the rows of choices that the tables leave out. The engine zeroes those rows itself, before the second product.
work:
  cube_flops: 2 * n * k * (moe_matmul.owners(sorted_token_ids, expert_ids, block_size_m, tokens * topk) >= 0).sum()
  cube_dtype: A.dtype
  bytes_read: >-
    moe_matmul.routed_bytes(
    moe_matmul.owners(sorted_token_ids, expert_ids, block_size_m, tokens * topk), top_k, [A], [B, B_scale, B_zp])
    + 4 * num_tokens_post_padded * ((sorted_token_ids is not None) + 1 / block_size_m) + 4
    + mul_routed_weight * 4 * (moe_matmul.owners(sorted_token_ids, expert_ids, block_size_m, tokens * topk) >= 0).sum()
  bytes_written: nbytes(output[0, 0]) * moe_matmul.listed(sorted_token_ids, tokens * topk).sum()
cases:
  - {id: qwen3_gptq_gate_up, tokens: 33, experts: 4, topk: 2, n: 192, k: 2048, dtype: bfloat16, block_m: 32}
  - {id: awq_down_parallel, tokens: 255, experts: 12, topk: 3, local: 6, idle: 2, n: 126, k: 192, dtype: float16, group: 64, zero_points: true, down: true}
  - {id: one_token, tokens: 1, experts: 16, topk: 4, n: 66, k: 256, dtype: float16, group: 32, zero_points: true, block_m: 16}
  - {id: eight_bits, tokens: 127, experts: 5, topk: 2, n: 96, k: 256, dtype: float16, bits: 8, scale: 300}
  - {id: eight_bits_zero_points, tokens: 19, experts: 8, topk: 2, local: 5, n: 130, k: 320, dtype: float16, bits: 8, group: 64, zero_points: true, block_m: 16, down: true}
  - {id: tiny_values, tokens: 7, experts: 3, topk: 1, n: 64, k: 128, dtype: bfloat16, block_m: 16, scale: 1e-3}
  - {id: narrow_shard_left_out, tokens: 70, experts: 16, topk: 4, local: 4, n: 128, k: 96, dtype: bfloat16, group: 32, zero_points: true, down: true, omit_remote: true, shuffled: true, weights_dtype: bfloat16}
  - {id: long_blocks, tokens: 150, experts: 3, topk: 2, n: 64, k: 128, dtype: bfloat16, bits: 8, block_m: 128, has_weights: false, shuffled: true}
  - {id: longest_blocks, tokens: 300, experts: 2, topk: 2, n: 64, k: 128, dtype: float16, bits: 8, block_m: 256, down: true}
  - {id: far_experts, tokens: 5, experts: 3, topk: 2, local: 2, n: 256, k: 2048, dtype: float16, zero_points: true, block_m: 16, far: true}
  - {id: many_blocks, tokens: 80, experts: 96, topk: 2, n: 64, k: 128, dtype: bfloat16, block_m: 16, shuffled: true}
performance:
  - {id: qwen3_30b_gptq_prefill, tokens: 4096, experts: 128, topk: 8, n: 1536, k: 2048, dtype: bfloat16}
  - {id: mixtral_8x7b_awq_decode, tokens: 16, experts: 8, topk: 2, n: 4096, k: 14336, dtype: float16, zero_points: true, block_m: 16, down: true}
between: {}
ranges:
  tokens: {min: 1, max: 130}
  experts: {min: 6, max: 16}
  topk: {min: 1, max: 4}
  n: {min: 64, max: 260, step: 2}
  k: {min: 128, max: 512, step: 128}
  dtype: [bfloat16, float16]
  bits: [4, 8]
  group: [32, 64, 128]
  zero_points: [true, false]
  block_m: [16, 32, 64, 128, 256]
  down: [true, false]
  local: [null, 4]
  omit_remote: [true, false]
  shuffled: [true, false]
  has_weights: [true, false]

schema_version: 1
title: Mixture-of-experts product with MXFP4 weights
category: moe
upstream:
  package: sglang
  version: 1.0.1
  path: sglang/srt/rocm_muse_spark/muse_moe_triton.py
  kernel: fused_moe_gemm_kernel
  launcher: _launch_gemm
  also: [CONFIG_TABLE_FP4]
callers: [sglang/srt/rocm_muse_spark/muse_moe_triton.py:891, sglang/srt/rocm_muse_spark/muse_moe_triton.py:909]
semantics: |
  A weight is a code of four bits, and 32 neighbours in a row share a scale. Each weight is exact in bf16:

      code = (b[e, y, x // 2] >> 4 * (x % 2)) & 15              # the low half of a byte comes first
      value = [0, 0.5, 1, 1.5, 2, 3, 4, 6][code & 7], negated when code >= 8
      w[e, y, x] = value * 2 ** (b_scale[e, y, x // 32] - 127)

  Token `t` makes `topk` choices of an expert, numbered `i = t * topk + j`. `sorted_ids` lists those numbers in
  blocks of `block_m`, and all of block `g` goes to expert `expert_ids[g]`. Only the first `num_post_padded[0]`
  entries count, and an entry of `num_valid` is padding. For each listed choice `i` whose expert `e` is not -1,
  with sums in fp32:

      if fuse_silu:                                             # the first product of the layer
          gate, up = a[i // topk] @ w[e, :n].T, a[i // topk] @ w[e, n:].T
          output[i] = gate * sigmoid(gate) * up
      else:                                                     # the second
          output[i] = a[i] @ w[e].T

  The other choices belong to other ranks, and their rows of `output` are unspecified.
inputs:
  a: "[tokens, k] bfloat16 when fuse_silu, and otherwise [num_valid, k]"
  b: "[experts, 2 * n, k // 2] uint8 when fuse_silu, and otherwise [experts, n, k // 2]"
  b_scale: "uint8, shaped like b but with k // 32 on the last axis"
  sorted_ids: >-
    [capacity] int32; the capacity need not be a multiple of the block. Choices of other ranks are either left
    out, or listed in blocks of the expert -1.
  expert_ids: "[ceil(capacity / block_m)] int32"
  num_post_padded: "[1] int32, a multiple of block_m; may be 0"
  num_valid: int, tokens * topk
  topk: int
  fuse_silu: bool
  block_m: int, 16 or 64; the block of the tables, which need not be a port's tile
layouts:
  a: contiguous
  b: contiguous
  b_scale: contiguous
  sorted_ids: contiguous
  expert_ids: contiguous
  num_post_padded: contiguous
pool:
  caches: [b, b_scale]
  indices: {expert_ids: 1}
outputs:
  output: {about: each choice's product, shape: "num_valid, b.shape[1] // (1 + fuse_silu)", dtype: bfloat16, tolerance: reduction}
preconditions:
  - "`n` is a multiple of 64, and `k` of 128."
  - "`a` and `output` have fewer than 2^31 elements each."
  - A scale byte is from 64 to 190.
notes:
  - Upstream takes the output buffer as its argument `c`, and `block_m` as part of `cfg`. A port allocates the output and picks its own tiles.
  - The kernel also takes bf16 weights, and for up to 32 choices it can leave fp32 partial sums over parts of `k`. Both are left out.
  - The engine takes this path only on AMD GPUs. Upstream decodes the weights inside `tl.dot_scaled`.
work:
  cube_flops: 2 * b.shape[1] * k * (owners(inputs) >= 0).sum()
  cube_dtype: bfloat16
  bytes_read: >-
    routed_bytes(owners(inputs), topk if fuse_silu else 1, [a], [b, b_scale])
    + 4 * num_post_padded * (1 + 1 / block_m) + 4
  bytes_written: nbytes(output[0]) * (owners(inputs) >= 0).sum()
cases:
  - {id: muse_spark_gate_up, tokens: 7, topk: 8, experts: 16, local: 3, n: 128, k: 4096}
  - {id: muse_spark_down, tokens: 5, topk: 8, experts: 16, local: 2, n: 4096, k: 256, fuse_silu: false}
  - {id: one_token, tokens: 1, topk: 8, experts: 8, local: 8, n: 64, k: 128}
  - {id: long_experts, tokens: 255, topk: 3, experts: 6, local: 5, n: 192, k: 256, listed: true}
  - {id: large_blocks, tokens: 301, topk: 2, experts: 7, local: 5, n: 320, k: 384, block_m: 64, fuse_silu: false, listed: true}
  - {id: large_gates, tokens: 127, topk: 2, experts: 4, local: 4, n: 128, k: 640, block_m: 64, exponents: [-2, 3]}
  - {id: tiny_scales, tokens: 33, topk: 4, experts: 32, local: 16, n: 64, k: 512, fuse_silu: false, exponents: [-63, -58]}
  - {id: far_experts, tokens: 19, topk: 2, experts: 4, local: 3, n: 64, k: 256, listed: true, far: true}
performance:
  - {id: muse_spark_gate_up_decode, tokens: 128, topk: 8, experts: 256, local: 4, n: 4096, k: 4096, listed: true}
  - {id: muse_spark_down_prefill, tokens: 2048, topk: 8, experts: 256, local: 4, n: 4096, k: 4096, block_m: 64, fuse_silu: false}
between: {}
ranges:
  tokens: {min: 4, max: 130}
  topk: {min: 1, max: 8}
  experts: {min: 8, max: 16}
  local: {min: 4, max: 8}
  n: {min: 64, max: 256, step: 64}
  k: {min: 128, max: 768, step: 128}
  block_m: [16, 64]
  fuse_silu: [true, false]
  listed: [true, false]

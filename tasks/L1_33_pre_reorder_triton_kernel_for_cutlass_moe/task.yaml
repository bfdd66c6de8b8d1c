schema_version: 1
version: 2
title: Quantise tokens into their experts' rows
category: moe
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/moe/ep_moe/kernels.py
  kernel: pre_reorder_triton_kernel_for_cutlass_moe
  launcher: pre_reorder_for_cutlass_moe
callers: [sglang/srt/layers/moe/cutlass_w4a8_moe.py:140]
semantics: |
  Quantise each token with one static scale, and copy it to a row for each of its experts that is on this rank:

      q = input[t] * (1 / a1_scales[0])               # in fp32; just input[t] without a scale
      q = float8_e4m3fn(clamp(q, -448, 448))          # to nearest, ties to even, with subnormals
      for each j with topk_ids[t, j] != num_local_experts:
          gateup_input[src2dst[t * topk + j]] = q

  The other rows of `gateup_input` keep their values.
inputs:
  input: "[num_tokens, hidden_size]"
  gateup_input: "[num_tokens * topk, hidden_size] float8_e4m3fn"
  src2dst: "[num_tokens * topk] int32, a permutation: the row of each choice"
  topk_ids: "[num_tokens, topk] int32; num_local_experts stands for an expert of another rank"
  a1_scales: "[1] float32, or None"
  num_local_experts: int
  topk: int
  num_tokens: int
  hidden_size: int, at most 16384
layouts:
  input: contiguous
  gateup_input: contiguous
  src2dst: contiguous
  topk_ids: contiguous
  a1_scales: contiguous
outputs:
  gateup_input: {about: the codes in the order of their experts, tolerance: quantised}
preconditions:
  - "`gateup_input` has fewer than 2 ** 31 elements, since upstream's offsets into it are int32."
notes:
  - Upstream has no clamp of its own. Triton's cast to fp8 saturates.
  - The kernel can store other dtypes, but serving stores only fp8.
  - The bytes read count every token, as upstream reads them. In the performance cases nearly every token has an expert here.
work:
  vector_flops: input.numel() * (a1_scales is not None)
  bytes_read: nbytes(input, topk_ids, a1_scales) + 4 * (topk_ids != num_local_experts).sum()
  bytes_written: hidden * (topk_ids != num_local_experts).sum()
cases:
  - {id: deepseek_ep4, tokens: 17, hidden: 7168, experts: 256, local: 64, topk: 8, dtype: bfloat16}
  - {id: one_token, tokens: 1, hidden: 4096, experts: 128, topk: 8, dtype: bfloat16}
  - {id: saturating, tokens: 127, hidden: 1023, experts: 8, local: 4, topk: 2, dtype: float16, scale: 1000, top: 2}
  - {id: no_scale, tokens: 255, hidden: 127, experts: 16, local: 8, topk: 3, dtype: float32, top: null}
  - {id: subnormal_codes, tokens: 7, hidden: 513, experts: 8, topk: 2, dtype: bfloat16, scale: 1e-3, top: 20000}
  - {id: many_tokens, tokens: 4500, hidden: 33, experts: 4, local: 3, topk: 1, dtype: bfloat16}
  - {id: fused_shared_expert, tokens: 19, hidden: 1024, experts: 257, topk: 9, dtype: bfloat16}
performance:
  - {id: deepseek_v3_tp8_prefill, tokens: 4096, hidden: 7168, experts: 256, topk: 8, dtype: bfloat16}
  - {id: qwen3_235b_ep2_decode, tokens: 256, hidden: 4096, experts: 128, local: 64, topk: 8, dtype: bfloat16}
between: {}
ranges:
  tokens: {min: 8, max: 100}
  hidden: {min: 64, max: 3000}
  experts: {min: 8, max: 32}
  local: [null, 7]
  topk: {min: 1, max: 8}
  dtype: [bfloat16, float16, float32]
  top: [null, 2, 5]

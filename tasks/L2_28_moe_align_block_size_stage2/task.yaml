schema_version: 1
version: 2
title: Running counts of each expert's tokens
category: moe
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/jit_kernel/tests/test_moe_align_block_size.py
  kernel: moe_align_block_size_stage2
  launcher: moe_align_block_size_triton
not_called: It is part of the reference that one of SGLang's tests holds a CUDA kernel to.
semantics: |
  A counting sort has split the tokens' choices into `num_experts` shares, and `tokens_cnts[s, e]` is how often
  share `s`, counted from 1, chose expert `e`. Turn each column into its running sum, in place:

      tokens_cnts[s, e] = sum(tokens_cnts[1 : s + 1, e])      # for s in 1 .. num_experts

  Row 0 keeps its values.
inputs:
  tokens_cnts: "[num_experts + 1, num_experts] int32; row 0 is zero"
  num_experts: int, at least 2
layouts:
  tokens_cnts: contiguous
outputs:
  tokens_cnts: {about: the running counts, tolerance: exact}
notes:
  - The task is the second of the four kernels that upstream's launcher runs.
  - The table is small for any model, so the task is about the cost of one launch.
work:
  bytes_read: nbytes(tokens_cnts[1:])
  bytes_written: nbytes(tokens_cnts[1:])
cases:
  - {id: deepseek_prefill, tokens: 1023, experts: 256, topk: 8}
  - {id: one_token, tokens: 1, experts: 128, topk: 8}
  - {id: mixtral, tokens: 255, experts: 8, topk: 2}
  - {id: odd_experts, tokens: 127, experts: 127, topk: 3}
  - {id: idle_experts, tokens: 511, experts: 60, topk: 4, idle: 50}
  - {id: past_sixteen_bits, tokens: 140001, experts: 2, topk: 1}
performance:
  - {id: deepseek_v3_prefill, tokens: 4096, experts: 256, topk: 8}
  - {id: kimi_k2_decode, tokens: 256, experts: 384, topk: 8}
between: {}
ranges:
  tokens: {min: 8, max: 2000}
  experts: {min: 16, max: 300}
  topk: {min: 1, max: 8}
  idle: [0, 6]

schema_version: 1
version: 2
title: Copy received tokens to their experts' rows
category: moe
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/moe/ep_moe/kernels.py
  kernel: deepep_permute_triton_kernel
callers: [sglang/srt/layers/moe/cutlass_w4a8_moe.py:324]
semantics: |
  After DeepEP's dispatch, copy each token to one row for each of its experts that is on this rank:

      for each token t, and each j in range(topk):
          d = src2dst[t * topk + j]
          output[d] = input[t]                        # only when d >= 0
inputs:
  input: "[tokens, hidden]"
  src2dst: "[tokens * topk] int64; any negative value stands for an expert of another rank"
  topk: int
  num_rows: int, how many entries of src2dst are not negative
layouts:
  input: contiguous
  src2dst: contiguous
outputs:
  output: {about: the tokens in the order of their experts, shape: "num_rows, input.shape[1]", dtype: input.dtype, tolerance: exact}
data_movement: true
preconditions:
  - Each of 0 .. num_rows - 1 occurs once in `src2dst`, and every token has at least one row.
notes:
  - Upstream has no launcher. Its kernel takes the output buffer as `gateup_input_ptr`, and a port allocates it.
  - The kernel's `topk_ids_ptr` and `a1_scales_ptr` are never read, and are left out. So is its cast to another dtype, which serving does not use.
  - On a rank that receives very many tokens, the output can pass 2^31 elements. Upstream takes its rows in 64 bits. No case is that large.
work:
  bytes_read: nbytes(input, src2dst)
  bytes_written: nbytes(output)
cases:
  - {id: deepseek_ep8, tokens: 33, hidden: 7168, local: 32, topk: 8, dtype: bfloat16}
  - {id: one_token, tokens: 1, hidden: 4096, local: 16, topk: 8, dtype: bfloat16, share: 0.5}
  - {id: all_local, tokens: 127, hidden: 1023, local: 8, topk: 8, dtype: float16, share: 1}
  - {id: narrow, tokens: 255, hidden: 127, local: 8, topk: 3, dtype: float32, share: 0.5}
  - {id: one_choice, tokens: 1023, hidden: 32, local: 4, topk: 1, dtype: bfloat16, scale: 1e-3}
  - {id: large_values, tokens: 7, hidden: 513, local: 8, topk: 6, dtype: float16, share: 0.7, scale: 3000}
  - {id: fused_shared_expert, tokens: 19, hidden: 1024, local: 33, topk: 9, dtype: bfloat16, share: 0.3}
performance:
  - {id: deepseek_v3_ep8_prefill, tokens: 8192, hidden: 7168, local: 32, topk: 8, dtype: bfloat16}
  - {id: qwen3_235b_ep4, tokens: 1024, hidden: 4096, local: 32, topk: 8, dtype: bfloat16, share: 0.2}
between: {}
ranges:
  tokens: {min: 1, max: 100}
  hidden: {min: 64, max: 3000}
  local: {min: 8, max: 32}
  topk: {min: 1, max: 8}
  dtype: [bfloat16, float16, float32]
  share: [0.1, 0.5, 1]

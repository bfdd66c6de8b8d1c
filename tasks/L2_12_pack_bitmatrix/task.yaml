schema_version: 1
version: 2
title: Pack the chosen experts into a bit matrix
category: moe
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fused_moe/gpt_oss_triton_kernels_moe.py
  kernel: pack_bitmatrix
  launcher: make_routing_data
callers:
  - vllm/model_executor/layers/fused_moe/gpt_oss_triton_kernels_moe.py:218
  - vllm/model_executor/layers/fused_moe/gpt_oss_triton_kernels_moe.py:296
semantics: |
  Give each token one bit for each expert, set where the token chose that expert:

      bit e % 32 of output[t, e // 32] = 1 if e is in topk_ids[t] else 0

  Bit 0 is the least significant. An id of -1 sets no bit, and the bits past the last expert are 0.
inputs:
  topk_ids: "[tokens, topk] int16; -1 stands for an expert of another rank"
  num_local_experts: int, above every id
layouts:
  topk_ids: contiguous
outputs:
  output:
    about: the packed bits
    shape: topk_ids.shape[0], cdiv(num_local_experts, 32)
    dtype: uint32
    tolerance: exact
preconditions:
  - "`topk` is at most 32."
notes:
  - The task is the kernel alone. Upstream's launcher also casts the ids, and builds routing tables from the bits.
  - For an id of -1, and for its own padding, upstream shifts 1 left by -1. That is undefined. It gives 0 on NVIDIA's hardware, but sets bit 31 where a shift counts modulo 32.
  - Even the largest call in serving moves too few bytes to matter, so the task is about the cost of one launch.
work:
  bytes_read: nbytes(topk_ids)
  bytes_written: nbytes(output)
cases:
  - {id: gpt_oss_120b, tokens: 1023, experts: 128, topk: 4}
  - {id: gpt_oss_20b_decode, tokens: 1, experts: 32, topk: 4}
  - {id: expert_parallel, tokens: 255, experts: 128, topk: 4, local: 64}
  - {id: part_of_a_word, tokens: 127, experts: 70, topk: 7}
  - {id: one_choice, tokens: 513, experts: 8, topk: 1}
  - {id: most_choices, tokens: 512, experts: 256, topk: 32}
  - {id: few_local_experts, tokens: 255, experts: 128, topk: 4, local: 16}
  - {id: long_prefill, tokens: 25000, experts: 32, topk: 4}
performance:
  - {id: gpt_oss_120b_prefill, tokens: 8192, experts: 128, topk: 4}
  - {id: gpt_oss_20b_decode_batch, tokens: 256, experts: 32, topk: 4}
between: {}
ranges:
  tokens: {min: 8, max: 1200}
  experts: {min: 40, max: 200}
  topk: {min: 1, max: 8}
  local: [null, 4, 33]

schema_version: 1
title: LoRA on the experts of a mixture-of-experts layer
category: lora
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/lora/ops/triton_ops/fused_moe_lora_op.py
  kernel: _fused_moe_lora_kernel
callers: [vllm/lora/punica_wrapper/punica_gpu.py:524]
semantics: |
  Pair `p = t * top_k + c` is choice `c` of token `t`. Its adapter is `l = token_lora_mapping[t]`. Its expert `e` is
  `expert_ids[p]` when `sorted_token_ids` is None. Otherwise the pairs come sorted into blocks, for each adapter apart:

      p = sorted_token_ids[l, i]                  # for i < num_tokens_post_padded[l]; p = tokens * top_k is padding
      e = expert_ids[l, i // block_size_m]

  A pair is skipped if `l` is -1, `adapter_enabled[l]` is 0, or `e` is -1. For each other pair and each slice `s`, in place:

      x = qcurr_hidden_states[p if mul_routed_weight else t]
      delta = lora_b_s[l, e] @ (lora_a_s[l, e] @ x)
      delta = topk_weights[t, c] * delta          # only when mul_routed_weight
      output[t, c, s * N : (s + 1) * N] += delta  # without add_inputs, delta replaces what was there

  The rows of skipped pairs keep their bits, with or without `add_inputs`. The weights are reachable by name and
  through the pointer tables, which let one launch serve both slices.
inputs:
  output: "[tokens, top_k, slices * N], bf16 or fp16"
  qcurr_hidden_states: "[tokens, K], or [tokens * top_k, K] when mul_routed_weight; of output's dtype, as the weights are"
  lora_a_0: "[max_loras, experts, rank, K]; contiguous, or one matrix for all experts, with stride 0 on axis 1"
  lora_a_1: the second slice's, with the same shape and strides, or None
  lora_a_ptrs: "[slices] uint64, the address of each lora_a_s"
  lora_b_0: "[max_loras, experts, N, rank]; contiguous, or one matrix for all experts, with stride 0 on axis 1"
  lora_b_1: the second slice's, with the same shape and strides, or None
  lora_b_ptrs: "[slices] uint64, the address of each lora_b_s"
  topk_weights: "[tokens, top_k] fp32"
  sorted_token_ids: >-
    [max_loras, capacity] int32, or None. Only the rows of enabled adapters in lora_ids are written, and those end in
    padding. The capacity need not be a multiple of block_size_m.
  expert_ids: >-
    [max_loras, cdiv(capacity, block_size_m)] int32, with -1 for an unused block and for an expert on another rank;
    or [tokens * top_k] without sorted_token_ids
  num_tokens_post_padded: "[max_loras] int32, a multiple of block_size_m, written for the same adapters; None without sorted_token_ids"
  token_lora_mapping: "[tokens] int32, -1 for a token with no adapter"
  lora_ids: "[max_loras + 1] int32: each adapter of the batch once, and -1 in the other places, which can include the first"
  num_active_loras: int; from this place on, lora_ids holds only -1
  adapter_enabled: "[max_loras + 1] int32, 0 for an adapter that has no weights for this layer, and otherwise 1"
  block_size_m: int, 16, 32 or 64
  mul_routed_weight: bool, true for the down projection
  add_inputs: bool
layouts:
  output: contiguous
  qcurr_hidden_states: contiguous
  lora_a_0: described
  lora_a_1: described
  lora_b_0: described
  lora_b_1: described
  topk_weights: contiguous
  sorted_token_ids: contiguous
  expert_ids: contiguous
  num_tokens_post_padded: contiguous
  token_lora_mapping: contiguous
  lora_ids: contiguous
  adapter_enabled: contiguous
outputs:
  output: {about: each pair's row with its adapter's update, tolerance: dot}
preconditions:
  - K and N are multiples of 8. The rank is 1, or a multiple of 8 up to 512.
  - Each tensor has fewer than `2 ** 31` elements. Upstream finds an adapter's matrices in int32.
notes:
  - The task is the path of the operator `fused_moe_lora` that launches this kernel twice, once for each product. Serving
    takes it for at most 256 tokens, for a rank over 128, and in batch-invariant mode. A port may fuse the two products.
  - Upstream rounds `lora_a_s[l, e] @ x` to the dtype of `output`, and rounds `delta` too before it adds it. The work counts
    one write of the first product.
  - "Left out: fully sharded adapters, which need a collective between the products; `row_map`, which only Intel's
    backend passes; and NVIDIA's TMA and programmatic dependent launch."
work:
  cube_flops: 2 * updated_pairs(inputs) * slices * rank * (inner + width)
  cube_dtype: output.dtype
  bytes_read: operand_bytes(inputs) + updated_pairs(inputs) * (8 + 2 * slices * width * add_inputs)
  bytes_written: 2 * updated_pairs(inputs) * slices * (rank + width)
cases:
  - {id: qwen3_moe_gate_up, tokens: 13, top_k: 4, experts: 8, inner: 2048, width: 768, rank: 16, slices: 2, dtype: bfloat16, plain: 2}
  - {id: down_expert_parallel, tokens: 61, top_k: 4, experts: 5, remote: 3, inner: 200, width: 328, rank: 32, down: true, dtype: float16, active: 4, disabled: 1, plain: 3}
  - {id: unsorted_gate_up, tokens: 7, top_k: 2, experts: 32, remote: 4, inner: 1096, width: 104, rank: 8, slices: 2, dtype: float16, block: null, disabled: 1, plain: 1}
  - {id: unsorted_down_one_token, tokens: 1, top_k: 8, experts: 64, inner: 192, width: 512, rank: 16, down: true, dtype: bfloat16, block: null, max_loras: 1, active: 1, add_inputs: false}
  - {id: high_rank_prefill, tokens: 301, top_k: 2, experts: 3, inner: 136, width: 200, rank: 136, slices: 2, dtype: float16, block: 64, max_loras: 1, active: 1, plain: 9, add_inputs: false}
  - {id: shared_first_matrix, tokens: 9, top_k: 2, experts: 24, inner: 520, width: 264, rank: 16, slices: 2, dtype: bfloat16, shared: true, max_loras: 8, specialised: true}
  - {id: shared_second_matrix, tokens: 263, top_k: 3, experts: 6, inner: 72, width: 136, rank: 40, down: true, dtype: float16, shared: true, block: 32, plain: 4, specialised: true}
  - {id: many_adapters_of_rank_one, tokens: 70, top_k: 1, experts: 2, inner: 512, width: 384, rank: 1, dtype: bfloat16, max_loras: 50, active: 50}
performance:
  - {id: qwen3_30b_a3b_gate_up, tokens: 256, top_k: 8, experts: 128, inner: 2048, width: 768, rank: 16, slices: 2, dtype: bfloat16, active: 4}
  - {id: qwen3_30b_a3b_down, tokens: 64, top_k: 8, experts: 128, inner: 768, width: 2048, rank: 32, down: true, dtype: bfloat16, active: 4}
between: {}
ranges:
  tokens: {min: 6, max: 40}
  top_k: [1, 2, 4]
  experts: {min: 4, max: 16}
  inner: {min: 256, max: 512, step: 8}
  width: {min: 256, max: 512, step: 8}
  rank: [8, 16, 32]
  projection: [{slices: 2}, {slices: 1}, {down: true}]
  routing: [{block: 16}, {block: 16, remote: 2}, {block: null}]
  dtype: [bfloat16, float16]
  disabled: [0, 1]
  plain: [0, 2]
  shared: [false, false, true]
  add_inputs: [true, false]
  specialised: [true, false]

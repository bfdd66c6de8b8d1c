schema_version: 1
title: LoRA shrink over segments
category: lora
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/lora/triton_ops/sgemm_lora_a.py
  kernel: _sgemm_lora_a_kernel
  launcher: sgemm_lora_a_fwd
semantics: |
  Each segment is a set of tokens that share an adapter. For segment `s`:

      rows = seg_indptr[s] + arange(seg_lens[s])
      rows = permutation[rows]                    # unless permutation is None
      w = weight_indices[s]
      r = lora_ranks[w]
      output[rows, : stack_num * r] = x[rows] @ weights[w, : stack_num * r].T

  The other elements of `output` are unspecified, among them whole rows whose rank is 0.
inputs:
  x: "[tokens, hidden], contiguous"
  weights: "[slots, stack_num * max_rank, hidden], contiguous; rows past an adapter's own are arbitrary"
  stack_num: int, how many projections are stacked (3 for q, k and v, 2 for gate and up, else 1)
  seg_lens: "[segments] int32; a segment may be empty"
  seg_indptr: "[segments + 1] int32, the running sum of seg_lens from 0"
  max_len: int; no segment is longer
  weight_indices: "[segments] int32, each segment's adapter slot"
  permutation: "[tokens] int32, the rows sorted by adapter (decode), or None (prefill)"
  lora_ranks: "[slots] int32, each from 0 to max_rank; 0 means no adapter"
outputs:
  output:
    about: each token's low-rank activations
    shape: x.shape[0], weights.shape[1]
    dtype: x.dtype
    tolerance: elementwise
preconditions:
  - Every token is in exactly one segment.
notes:
  - Upstream takes the segment tables as fields of one `batch_info` object.
work:
  cube_flops: 2 * hidden * slices * lora.usage(seg_indptr, weight_indices, lora_ranks).token_ranks
  cube_dtype: x.dtype
  bytes_read: >-
    dtype.itemsize * hidden * ((used := lora.usage(seg_indptr, weight_indices, lora_ranks)).tokens + slices * used.ranks)
    + nbytes(weight_indices, lora_ranks)
  bytes_written: dtype.itemsize * slices * lora.usage(seg_indptr, weight_indices, lora_ranks).token_ranks
cases:
  - {id: llama_qkv, requests: 4, longest: 17, ranks: [16, 8, 0], dtype: bfloat16, hidden: 4096, slices: 3}
  - {id: decode, requests: 70, longest: 1, ranks: [32, 0, 8, 16], dtype: bfloat16, hidden: 1023, slices: 2}
  - {id: one_token, requests: 1, longest: 1, ranks: [8, 16, 0], dtype: bfloat16, hidden: 255}
  - {id: long_prefill, requests: 3, longest: 255, ranks: [64, 20], dtype: float16, hidden: 513}
  - {id: large_values, requests: 7, longest: 33, ranks: [24, 0, 5, 40], dtype: float16, scale: 1e3, hidden: 127, slices: 3}
  - {id: tiny_values, requests: 5, longest: 127, ranks: [17, 4, 0], dtype: bfloat16, scale: 1e-6, hidden: 256, slices: 2}
  - {id: one_adapter, requests: 2, longest: 19, ranks: [20], dtype: float16, hidden: 300, slices: 3}
performance:
  - {id: llama3_8b_qkv_prefill, requests: 8, longest: 1024, ranks: [64, 32, 16, 64], dtype: bfloat16, hidden: 4096, slices: 3}
  - {id: llama3_8b_down_decode, requests: 128, longest: 1, ranks: [16, 16, 32, 16, 8, 32, 16, 0], dtype: bfloat16, hidden: 14336}
between: {}
ranges:
  requests: {min: 1, max: 6}
  longest: [1, 7, 40, 65]
  ranks: [[16], [8, 0, 32], [64, 16, 0, 24]]
  dtype: [bfloat16, float16]
  hidden: {min: 128, max: 1100}
  slices: [1, 2, 3]

schema_version: 1
version: 2
title: LoRA shrink over segments
category: lora
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/lora/triton_ops/sgemm_lora_a.py
  kernel: _sgemm_lora_a_kernel
  launcher: sgemm_lora_a_fwd
callers:
  - sglang/srt/lora/backend/triton_backend.py:66
  - sglang/srt/lora/backend/triton_backend.py:102
  - sglang/srt/lora/backend/triton_backend.py:132
semantics: |
  Each of the first `bs` segments is a set of tokens that share an adapter. For segment `s`:

      rows = seg_indptr[s] + arange(seg_lens[s])
      rows = permutation[rows]                    # unless permutation is None
      w = weight_indices[s]
      r = lora_ranks[w]
      output[rows, : stack_num * r] = x[rows] @ weights[w, : stack_num * r].T

  The other elements of `output` are unspecified, among them whole rows whose rank is 0, and rows that are in no
  segment. Those pad the batch to the size of a captured graph.
inputs:
  x: "[tokens, hidden]"
  weights: "[slots, stack_num * max_rank, hidden]; rows past an adapter's own are arbitrary"
  stack_num: int, how many projections are stacked (from 1 to 4; 3 for q, k and v, 2 for gate and up)
  bs: int, the number of segments, at most capacity; entries of the tables past it are stale
  seg_lens: "[capacity] int32 or int64; a segment may be empty"
  seg_indptr: "[capacity + 1] int32, the running sum of seg_lens from 0"
  max_len: int; no segment is longer
  weight_indices: "[capacity] int32, each segment's adapter slot"
  permutation: "[at least tokens] int32, the rows sorted by adapter (decode), or None (prefill); entries past the last segment are stale"
  lora_ranks: "[slots] int32 or int64, each from 0 to max_rank; 0 means no adapter"
layouts:
  x: contiguous
  weights: contiguous
  seg_lens: contiguous
  seg_indptr: contiguous
  weight_indices: contiguous
  permutation: contiguous
  lora_ranks: contiguous
outputs:
  output:
    about: each token's low-rank activations
    shape: x.shape[0], weights.shape[1]
    dtype: x.dtype
    tolerance: elementwise
preconditions:
  - No row is in two segments.
  - Every tensor has fewer than 2^31 elements.
notes:
  - Upstream takes the segment tables as fields of one `batch_info` object.
work:
  cube_flops: 2 * hidden * slices * lora.usage(seg_indptr, weight_indices, lora_ranks, bs).token_ranks
  cube_dtype: x.dtype
  bytes_read: >-
    dtype.itemsize * hidden * ((used := lora.usage(seg_indptr, weight_indices, lora_ranks, bs)).tokens + slices * used.ranks)
    + nbytes(weight_indices, lora_ranks)
  bytes_written: dtype.itemsize * slices * lora.usage(seg_indptr, weight_indices, lora_ranks, bs).token_ranks
cases:
  - {id: llama_qkv, requests: 4, longest: 17, ranks: [16, 8, 0], dtype: bfloat16, hidden: 4096, slices: 3}
  - {id: decode, requests: 70, longest: 1, ranks: [32, 0, 8, 16], dtype: bfloat16, hidden: 1023, slices: 2}
  - {id: one_token, requests: 1, longest: 1, ranks: [8, 16, 0], dtype: bfloat16, hidden: 255}
  - {id: long_prefill, requests: 3, longest: 255, ranks: [64, 20], dtype: float16, hidden: 513}
  - {id: large_values, requests: 7, longest: 33, ranks: [24, 0, 5, 40], dtype: float16, scale: 1e3, hidden: 127, slices: 3}
  - {id: tiny_values, requests: 5, longest: 127, ranks: [17, 4, 0], dtype: bfloat16, scale: 1e-6, hidden: 256, slices: 2}
  - {id: one_adapter, requests: 2, longest: 19, ranks: [20], dtype: float16, hidden: 300, slices: 3}
  - {id: eager_prefill, requests: 53, longest: 5, ranks: [16, 8, 0], dtype: bfloat16, hidden: 256, slices: 2, eager: true}
  - {id: eager_decode, requests: 37, longest: 1, ranks: [32, 0, 8, 16], dtype: bfloat16, hidden: 256, slices: 2, eager: true}
  - {id: padded_decode_graph, requests: 37, longest: 1, ranks: [32, 0, 8, 16], dtype: bfloat16, hidden: 256, slices: 2, padding: 3, stale: 24}
  - {id: verify_graph, requests: 5, longest: 4, ranks: [16, 8, 0], dtype: bfloat16, hidden: 256, slices: 2, stale: 3}
  - {id: high_ranks, requests: 2, longest: 19, ranks: [256, 128], dtype: bfloat16, hidden: 256, slices: 4}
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
  mode: [{eager: true}, {eager: false}, {padding: 3, stale: 2}]

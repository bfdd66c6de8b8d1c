schema_version: 1
version: 2
title: LoRA shrink over chunks of tokens
category: lora
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/lora/triton_ops/chunked_sgmv_shrink.py
  kernel: _chunked_lora_shrink_kernel
  launcher: chunked_sgmv_lora_shrink_forward
callers:
  - sglang/srt/lora/backend/chunked_backend.py:76
  - sglang/srt/lora/backend/chunked_backend.py:126
  - sglang/srt/lora/backend/chunked_backend.py:160
semantics: |
  Each of the first `num_segments` segments is a set of tokens that share an adapter. For segment `s`:

      rows = permutation[seg_indptr[s] : seg_indptr[s + 1]]
      w = weight_indices[s]
      r = lora_ranks[w]
      output[rows, : num_slices * r] = x[rows] @ weights[w, : num_slices * r].T

  The other elements of `output` are unspecified, among them whole rows whose rank is 0, and rows that are in no
  segment. Those pad the batch to the size of a captured graph.
inputs:
  x: "[tokens, hidden]"
  weights: "[slots, num_slices * max_rank, hidden]; rows past an adapter's own are arbitrary"
  num_slices: int, how many projections are stacked (from 1 to 4; 3 for q, k and v, 2 for gate and up)
  seg_indptr: "[capacity + 1] int32, from 0; entries past num_segments are stale"
  num_segments: int, at most capacity
  max_len: int, the chunk size, a power of two from 16 to 128; no segment is longer
  weight_indices: "[capacity] int32, each segment's adapter slot"
  permutation: "[at least tokens] int32, the rows sorted by adapter, or for the LM head in their own order; entries past the last segment are stale"
  lora_ranks: "[slots] int32, each from 0 to max_rank; 0 means no adapter"
layouts:
  x: contiguous
  weights: contiguous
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
notes:
  - Upstream takes the segment tables as fields of one `batch_info` object.
work:
  cube_flops: 2 * hidden * slices * lora.usage(seg_indptr, weight_indices, lora_ranks, num_segments).token_ranks
  cube_dtype: x.dtype
  bytes_read: >-
    dtype.itemsize * hidden * ((used := lora.usage(seg_indptr, weight_indices, lora_ranks, num_segments)).tokens + slices * used.ranks)
    + nbytes(weight_indices, lora_ranks)
  bytes_written: dtype.itemsize * slices * lora.usage(seg_indptr, weight_indices, lora_ranks, num_segments).token_ranks
cases:
  - {id: llama_qkv, requests: 4, longest: 17, ranks: [16, 8, 0], dtype: bfloat16, hidden: 4096, slices: 3}
  - {id: decode, requests: 70, longest: 1, ranks: [32, 0, 8, 16], dtype: bfloat16, hidden: 1023, slices: 2, stale: 3}
  - {id: one_token, requests: 1, longest: 1, ranks: [8, 16, 0], dtype: bfloat16, hidden: 255, stale: 1}
  - {id: long_prefill, requests: 3, longest: 255, ranks: [64, 20], dtype: float16, hidden: 513, chunk: 128}
  - {id: large_values, requests: 7, longest: 33, ranks: [24, 0, 5, 40], dtype: float16, scale: 1e3, hidden: 127, slices: 3, chunk: 32}
  - {id: tiny_values, requests: 5, longest: 127, ranks: [17, 4, 0], dtype: bfloat16, scale: 1e-6, hidden: 256, slices: 2, chunk: 32}
  - {id: one_adapter, requests: 2, longest: 19, ranks: [20], dtype: float16, hidden: 300, slices: 3}
  - {id: padded_graph, requests: 21, longest: 1, ranks: [8, 16, 0], dtype: bfloat16, hidden: 255, padding: 3, stale: 2}
  - {id: lm_head, requests: 53, longest: 3, ranks: [8, 16, 0], dtype: bfloat16, hidden: 255, in_order: true}
  - {id: high_ranks, requests: 2, longest: 19, ranks: [256, 128], dtype: bfloat16, hidden: 256, slices: 4}
performance:
  - {id: llama3_8b_qkv_prefill, requests: 8, longest: 1024, ranks: [64, 32, 16, 64], dtype: bfloat16, hidden: 4096, slices: 3, chunk: 128}
  - {id: llama3_8b_down_decode, requests: 128, longest: 1, ranks: [16, 16, 32, 16, 8, 32, 16, 0], dtype: bfloat16, hidden: 14336, chunk: 32}
between: {}
ranges:
  requests: {min: 1, max: 6}
  longest: [1, 7, 40, 65]
  ranks: [[16], [8, 0, 32], [64, 16, 0, 24]]
  dtype: [bfloat16, float16]
  hidden: {min: 128, max: 1100}
  slices: [1, 2, 3]
  chunk: [16, 32]
  stale: [0, 2]
  padding: [0, 3]
  in_order: [false, false, true]

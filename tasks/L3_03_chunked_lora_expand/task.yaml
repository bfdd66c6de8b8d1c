schema_version: 1
version: 2
title: LoRA expand over chunks of tokens
category: lora
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/lora/triton_ops/chunked_sgmv_expand.py
  kernel: _chunked_lora_expand_kernel
  launcher: chunked_sgmv_lora_expand_forward
callers:
  - sglang/srt/lora/backend/chunked_backend.py:99
  - sglang/srt/lora/backend/chunked_backend.py:132
  - sglang/srt/lora/backend/chunked_backend.py:166
semantics: |
  Each of the first `num_segments` segments is a set of tokens that share an adapter. For segment `s`:

      rows = permutation[seg_indptr[s] : seg_indptr[s + 1]]
      w = weight_indices[s]
      r = lora_ranks[w]
      for each slice i, with columns = slice_offsets[i] : slice_offsets[i + 1]:
          base_output[rows, columns] += scalings[w] * x[rows, i * r : (i + 1) * r] @ weights[w, columns, :r].T

  Everything else in `base_output` keeps its bits, and so does every row whose rank is 0. What lies past an
  adapter's rank, in `x` and in the weights, is arbitrary, and in `x` it may be NaN. Rows that are in no segment
  pad the batch to the size of a captured graph. They too keep their bits, and may be NaN in `x`.
inputs:
  x: "[tokens, slices * max_rank]"
  weights: "[slots, output_dim, max_rank]"
  slice_offsets: "[slices + 1] int32, rising from 0 to output_dim"
  max_slice_size: int, the width of the widest slice
  base_output: "[tokens, at least output_dim]"
  seg_indptr: "[capacity + 1] int32, from 0; entries past num_segments are stale"
  num_segments: int, at most capacity
  max_len: int, the chunk size, a power of two from 16 to 128; no segment is longer
  weight_indices: "[capacity] int32, each segment's adapter slot"
  permutation: "[at least tokens] int32, the rows sorted by adapter, or for the LM head in their own order; entries past the last segment are stale"
  lora_ranks: "[slots] int32, each from 0 to max_rank; 0 means no adapter"
  scalings: "[slots] float32"
layouts:
  x: contiguous
  weights: contiguous
  slice_offsets: contiguous
  base_output: contiguous
  seg_indptr: contiguous
  weight_indices: contiguous
  permutation: contiguous
  lora_ranks: contiguous
  scalings: contiguous
outputs:
  base_output: {about: the base layer's output with the adapters' updates added, tolerance: reduction}
preconditions:
  - No row is in two segments.
notes:
  - Upstream takes the segment tables as fields of one `batch_info` object.
  - Upstream rounds the scaled product to the dtype of `x` before it adds. A port need not.
  - Upstream starts from zeros when `base_output` is None. The task always gives it.
work:
  cube_flops: 2 * sum(widths) * lora.usage(seg_indptr, weight_indices, lora_ranks, num_segments).token_ranks
  cube_dtype: x.dtype
  vector_flops: 2 * sum(widths) * lora.usage(seg_indptr, weight_indices, lora_ranks, num_segments).tokens
  bytes_read: >-
    dtype.itemsize * (len(widths) * (used := lora.usage(seg_indptr, weight_indices, lora_ranks, num_segments)).token_ranks
    + sum(widths) * (used.ranks + used.tokens)) + nbytes(weight_indices, lora_ranks, scalings)
  bytes_written: dtype.itemsize * sum(widths) * lora.usage(seg_indptr, weight_indices, lora_ranks, num_segments).tokens
cases:
  - {id: llama_qkv, requests: 4, longest: 17, ranks: [16, 8, 0], dtype: bfloat16, widths: [4096, 1024, 1024]}
  - {id: decode, requests: 70, longest: 1, ranks: [32, 0, 8, 16], dtype: bfloat16, widths: [255, 255], stale: 3}
  - {id: one_token, requests: 1, longest: 1, ranks: [8, 16, 0], dtype: bfloat16, widths: [1023], stale: 1}
  - {id: long_prefill, requests: 3, longest: 255, ranks: [64, 20], dtype: float16, widths: [129], chunk: 128}
  - {id: large_values, requests: 7, longest: 33, ranks: [24, 0, 5, 40], dtype: float16, scale: 1e3, widths: [127, 65, 200], extra_columns: 40, chunk: 32}
  - {id: tiny_values, requests: 5, longest: 127, ranks: [17, 4, 0], dtype: bfloat16, scale: 1e-6, widths: [96, 33, 33, 64], chunk: 32}
  - {id: one_adapter, requests: 2, longest: 19, ranks: [20], dtype: float16, widths: [72, 40]}
  - {id: padded_graph, requests: 21, longest: 1, ranks: [8, 16, 0], dtype: bfloat16, widths: [1023], padding: 3, stale: 2}
  - {id: lm_head, requests: 53, longest: 3, ranks: [8, 16, 0], dtype: bfloat16, widths: [1023], in_order: true}
  - {id: high_ranks, requests: 2, longest: 19, ranks: [256, 128], dtype: bfloat16, widths: [128, 64]}
performance:
  - {id: llama3_8b_qkv_prefill, requests: 8, longest: 1024, ranks: [64, 32, 16, 64], dtype: bfloat16, widths: [4096, 1024, 1024], chunk: 128}
  - {id: llama3_8b_gate_up_decode, requests: 128, longest: 1, ranks: [16, 16, 32, 16, 8, 32, 16, 0], dtype: bfloat16, widths: [14336, 14336], chunk: 32}
between: {}
ranges:
  requests: {min: 1, max: 6}
  longest: [1, 7, 40, 65]
  ranks: [[16], [8, 0, 32], [64, 16, 0, 24]]
  dtype: [bfloat16, float16]
  widths: [[320], [200, 200], [256, 72, 72]]
  extra_columns: [0, 64]
  chunk: [16, 32]
  stale: [0, 2]
  padding: [0, 3]
  in_order: [false, false, true]

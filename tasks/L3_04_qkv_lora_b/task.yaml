schema_version: 1
version: 2
title: LoRA expand for a fused QKV projection
category: lora
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/lora/triton_ops/qkv_lora_b.py
  kernel: _qkv_lora_b_kernel
  launcher: qkv_lora_b_fwd
callers: [sglang/srt/lora/backend/triton_backend.py:103]
semantics: |
  Each of the first `bs` segments is a set of tokens that share an adapter. For segment `s`:

      rows = seg_indptr[s] + arange(seg_lens[s])
      rows = permutation[rows]                    # unless permutation is None
      w = weight_indices[s]
      r = lora_ranks[w]
      for each slice i, with columns = output_offset[i] : output_offset[i + 1]:
          base_output[rows, columns] += scalings[w] * x[rows, i * r : (i + 1) * r] @ qkv_lora_b[w, columns, :r].T

  Everything else in `base_output` keeps its bits, and so does every row whose rank is 0. What lies past an
  adapter's rank, in `x` and in the weights, is arbitrary, and in `x` it may be NaN. Rows that are in no segment
  pad the batch to the size of a captured graph. They too keep their bits, and may be NaN in `x`.
inputs:
  x: "[tokens, n_slices * max_rank]"
  qkv_lora_b: "[slots, output_dim, max_rank]"
  output_offset: "[n_slices + 1] int32, rising from 0 to output_dim"
  max_qkv_out_dim: int, the width of the widest slice
  n_slices: int, 3 for q, k and v; other fused projections have 2 or 4
  base_output: "[tokens, at least output_dim]"
  bs: int, the number of segments, at most capacity; entries of the tables past it are stale
  seg_lens: "[capacity] int32 or int64; a segment may be empty"
  seg_indptr: "[capacity + 1] int32, the running sum of seg_lens from 0"
  max_len: int; no segment is longer
  weight_indices: "[capacity] int32, each segment's adapter slot"
  permutation: "[at least tokens] int32, the rows sorted by adapter (decode), or None (prefill); entries past the last segment are stale"
  lora_ranks: "[slots] int32 or int64, each from 0 to max_rank; 0 means no adapter"
  scalings: "[slots] float32"
layouts:
  x: contiguous
  qkv_lora_b: contiguous
  output_offset: contiguous
  base_output: contiguous
  seg_lens: contiguous
  seg_indptr: contiguous
  weight_indices: contiguous
  permutation: contiguous
  lora_ranks: contiguous
  scalings: contiguous
outputs:
  base_output: {about: the base layer's output with the adapters' updates added, tolerance: reduction}
preconditions:
  - No row is in two segments.
  - Every tensor has fewer than 2^31 elements.
notes:
  - Upstream takes the segment tables as fields of one `batch_info` object.
  - Upstream rounds the scaled product to the dtype of `x` before it adds. A port need not.
  - Upstream starts from zeros when `base_output` is None. The task always gives it.
work:
  cube_flops: 2 * sum(widths) * lora.usage(seg_indptr, weight_indices, lora_ranks, bs).token_ranks
  cube_dtype: x.dtype
  vector_flops: 2 * sum(widths) * lora.usage(seg_indptr, weight_indices, lora_ranks, bs).tokens
  bytes_read: >-
    dtype.itemsize * (n_slices * (used := lora.usage(seg_indptr, weight_indices, lora_ranks, bs)).token_ranks
    + sum(widths) * (used.ranks + used.tokens)) + nbytes(weight_indices, lora_ranks, scalings)
  bytes_written: dtype.itemsize * sum(widths) * lora.usage(seg_indptr, weight_indices, lora_ranks, bs).tokens
cases:
  - {id: llama_qkv, requests: 4, longest: 17, ranks: [16, 8, 0], dtype: bfloat16, widths: [4096, 1024, 1024]}
  - {id: decode, requests: 70, longest: 1, ranks: [32, 0, 8, 16], dtype: bfloat16, widths: [255, 127, 127]}
  - {id: one_token, requests: 1, longest: 1, ranks: [8, 16, 0], dtype: bfloat16, widths: [1023, 64, 64]}
  - {id: long_prefill, requests: 3, longest: 255, ranks: [64, 20], dtype: float16, widths: [129, 40]}
  - {id: large_values, requests: 7, longest: 33, ranks: [24, 0, 5, 40], dtype: float16, scale: 1e3, widths: [127, 65, 200]}
  - {id: tiny_values, requests: 5, longest: 127, ranks: [17, 4, 0], dtype: bfloat16, scale: 1e-6, widths: [96, 33, 33, 64]}
  - {id: one_adapter, requests: 2, longest: 19, ranks: [20], dtype: float16, widths: [72, 40, 40]}
  - {id: eager_prefill, requests: 53, longest: 5, ranks: [16, 8, 0], dtype: bfloat16, widths: [128, 64, 64], eager: true}
  - {id: eager_decode, requests: 37, longest: 1, ranks: [32, 0, 8, 16], dtype: bfloat16, widths: [128, 64, 64], eager: true}
  - {id: padded_decode_graph, requests: 37, longest: 1, ranks: [32, 0, 8, 16], dtype: bfloat16, widths: [128, 64, 64], padding: 3, stale: 24}
  - {id: verify_graph, requests: 5, longest: 4, ranks: [16, 8, 0], dtype: bfloat16, widths: [128, 64, 64], stale: 3}
  - {id: high_ranks, requests: 2, longest: 19, ranks: [256, 128], dtype: bfloat16, widths: [128, 64, 64]}
  - {id: wider_base, requests: 4, longest: 17, ranks: [16, 8, 0], dtype: bfloat16, widths: [128, 64], extra_columns: 80}
  - {id: rank_one, requests: 4, longest: 17, ranks: [1, 16], dtype: bfloat16, widths: [128, 64, 64]}
performance:
  - {id: llama3_8b_prefill, requests: 8, longest: 1024, ranks: [64, 32, 16, 64], dtype: bfloat16, widths: [4096, 1024, 1024]}
  - {id: llama3_70b_decode, requests: 128, longest: 1, ranks: [16, 16, 32, 16, 8, 32, 16, 0], dtype: bfloat16, widths: [8192, 1024, 1024]}
between: {}
ranges:
  requests: {min: 1, max: 6}
  longest: [1, 7, 40, 65]
  ranks: [[16], [8, 0, 32], [64, 16, 0, 24]]
  dtype: [bfloat16, float16]
  widths: [[128, 128, 128], [448, 64, 64], [200, 72, 72], [96, 96, 160, 160]]
  extra_columns: [0, 64]
  mode: [{eager: true}, {eager: false}, {padding: 3, stale: 2}]

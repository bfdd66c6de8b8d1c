schema_version: 1
version: 2
title: Look up sparse attention's positions in the page table
category: kv_cache
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/attention/nsa/transform_index.py
  kernel: transform_index_page_table_decode_kernel
  launcher: transform_index_page_table_decode_fast
not_called: >-
  `transform_index_page_table_decode` and its form for prefill always take the PyTorch version.
semantics: |
  Each query attends to at most 2048 positions of its sequence. Look up their cache slots:

      i = topk_indices[b, k]
      output[b, k] = page_table[b, i] if i >= 0 else -1
inputs:
  page_table: "[batch, max_seqlen] int32; the cache slot of each position"
  topk_indices: "[batch, 2048] int32; -1 marks an unused entry, anywhere in the row"
layouts:
  page_table: contiguous
  topk_indices: contiguous
outputs:
  output: {about: the slots, shape: topk_indices.shape, dtype: int32, tolerance: exact}
data_movement: true
preconditions:
  - Every index is below `max_seqlen`. Upstream's docstring promises -1 for larger ones, but its kernel does not check.
notes:
  - Upstream's `page_size` must be 1, and its optional buffer `result` is filled wholly. Both are left out.
work:
  bytes_read: nbytes(topk_indices) + 4 * (topk_indices >= 0).sum()
  bytes_written: nbytes(output)
cases:
  - {id: deepseek_128k, batch: 3, longest: 131072}
  - {id: one_token, batch: 1, longest: 1}
  - {id: short_contexts, batch: 127, longest: 1023}
  - {id: exactly_topk, batch: 5, longest: 2048, shortest: 2048}
  - {id: around_topk, batch: 17, longest: 2049, shortest: 2046}
  - {id: scattered_padding, batch: 31, longest: 4095, shortest: 0, scattered: true}
performance:
  - {id: deepseek_v32_32k, batch: 256, longest: 32768}
  - {id: deepseek_v32_128k, batch: 64, longest: 131072, shortest: 32768}
between: {shortest: 1}
ranges:
  batch: {min: 1, max: 48}
  longest: {min: 1, max: 10000}
  scattered: [false, true]

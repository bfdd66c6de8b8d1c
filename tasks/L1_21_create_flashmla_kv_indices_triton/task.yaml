schema_version: 1
title: Build FlashMLA's page table
category: kv_cache
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/attention/utils.py
  kernel: create_flashmla_kv_indices_triton
semantics: |
  Turn the cache slots of a window of each request's tokens into page numbers, from the first token of every
  page. For each request `b`, and each `p` below `ceil(page_kernel_lens[b] / PAGED_SIZE)`, in place:

      start = 0 if kv_start_idx is None else kv_start_idx[b]
      kv_indices[b, p] = req_to_token[req_pool_indices[b], start + p * PAGED_SIZE] // PAGED_SIZE

  The rest of each row keeps its values.
inputs:
  req_to_token: "[max_requests, max_context] int32, contiguous; the cache slot of each token of each request"
  req_pool_indices: "[batch] int64, each request's row"
  page_kernel_lens: "[batch] int64 or int32, the tokens in each window; may be 0"
  kv_start_idx: "[batch], in the dtype of page_kernel_lens, where each window starts; None for 0"
  kv_indices: "[batch, max_pages] int32, contiguous"
  PAGED_SIZE: int, a power of two up to 128
outputs:
  kv_indices: {about: the page table, tolerance: exact}
host_readable: [page_kernel_lens]
preconditions:
  - Every window lies within its row, its pages fit in `max_pages`, and no slot is negative.
notes:
  - The attention backends launch this kernel inline, on a table of -1 or on one left from the previous step.
work:
  bytes_read: >-
    4 * cdiv(page_kernel_lens, PAGED_SIZE).sum() + nbytes(req_pool_indices, page_kernel_lens, kv_start_idx)
  bytes_written: 4 * cdiv(page_kernel_lens, PAGED_SIZE).sum()
cases:
  - {id: deepseek_32k, batch: 9, max_requests: 12, longest: 32768}
  - {id: one_token, batch: 1, max_requests: 4, longest: 1, spare: 3}
  - {id: cutlass_pages, batch: 17, max_requests: 32, longest: 4097, page_size: 128, spare: 5, lens_dtype: int32}
  - {id: window_starts, batch: 127, max_requests: 128, longest: 1023, max_start: 700, page_size: 32}
  - {id: short_requests, batch: 255, max_requests: 255, longest: 65, shortest: 0, page_size: 16, spare: 1}
  - {id: single_token_pages, batch: 5, max_requests: 8, longest: 5000, page_size: 1}
performance:
  - {id: deepseek_v3_32k, batch: 128, max_requests: 256, longest: 32768}
  - {id: deepseek_r1_128k, batch: 64, max_requests: 128, longest: 131072, page_size: 128}
between: {}
ranges:
  batch: {min: 1, max: 32}
  max_requests: {min: 32, max: 48}
  longest: {min: 1, max: 12000}
  max_start: [null, 300]
  page_size: [32, 64, 128]
  spare: [0, 3]
  lens_dtype: [int64, int32]

schema_version: 1
version: 2
title: Build FlashMLA's page table
category: kv_cache
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/attention/utils.py
  kernel: create_flashmla_kv_indices_triton
callers:
  - sglang/srt/layers/attention/flashmla_backend.py:99
  - sglang/srt/layers/attention/cutlass_mla_backend.py:160
  - sglang/srt/layers/attention/aiter_backend.py:867
semantics: |
  Turn the cache slots of a window of each request's tokens into page numbers, from the first token of every
  page. For each request `b`, and each `p` below `ceil(page_kernel_lens[b] / PAGED_SIZE)`, in place:

      start = 0 if kv_start_idx is None else kv_start_idx[b]
      kv_indices[b, p] = req_to_token[req_pool_indices[b], start + p * PAGED_SIZE] // PAGED_SIZE

  Everything else in `kv_indices` keeps its value.
inputs:
  req_to_token: "[max_requests, max_context] int32; the cache slot of each token of each request"
  req_pool_indices: "[batch] int64, each request's row; rows may repeat"
  page_kernel_lens: "[batch] int64 or int32, the tokens in each window; may be 0"
  kv_start_idx: "[batch], in the dtype of page_kernel_lens, where each window starts; None for 0"
  kv_indices: "[rows, max_pages] int32, with rows >= batch"
  PAGED_SIZE: int, a power of two up to 128
layouts:
  req_to_token: contiguous
  req_pool_indices: contiguous
  page_kernel_lens: contiguous
  kv_start_idx: contiguous
  kv_indices: contiguous
pool:
  caches: [req_to_token]
  indices: {req_pool_indices: 1}
outputs:
  kv_indices: {about: the page table, tolerance: exact}
host_readable: [page_kernel_lens]
preconditions:
  - Every window lies within its row, its pages fit in `max_pages`, and no slot is negative.
notes:
  - The attention backends launch this kernel inline, on a table of -1 or on one left from the previous step.
  - No backend passes `kv_start_idx`, although the kernel takes it.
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
  - {id: captured_graph_table, batch: 5, max_requests: 32, longest: 4097, page_size: 128, spare: 5, spare_rows: 3, lens_dtype: int32}
  - {id: far_rows, batch: 9, max_requests: 12, longest: 32768, far: true}
performance:
  - {id: deepseek_v3_32k, batch: 128, max_requests: 256, longest: 32768}
  - {id: deepseek_r1_128k, batch: 64, max_requests: 128, longest: 131072, page_size: 128}
  - {id: single_token_pages_8k, batch: 256, max_requests: 512, longest: 8192, page_size: 1}
between: {}
ranges:
  batch: {min: 1, max: 32}
  max_requests: {min: 32, max: 48}
  longest: {min: 1, max: 12000}
  max_start: [null, 300]
  page_size: [1, 32, 64, 128]
  spare: [0, 3]
  lens_dtype: [int64, int32]
  spare_rows: [0, 2]

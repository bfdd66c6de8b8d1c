schema_version: 1
version: 2
title: Gather FlashInfer's KV indices
category: kv_cache
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/attention/utils.py
  kernel: create_flashinfer_kv_indices_triton
callers:
  - sglang/srt/layers/attention/flashinfer_backend.py:1129
  - sglang/srt/layers/attention/triton_backend.py:443
  - sglang/srt/layers/attention/triton_backend.py:1476
semantics: |
  Lay the cache slots of a window of each request's tokens end to end. For each request `b`:

      start = 0 if kv_start_idx is None else kv_start_idx[b]
      n = page_kernel_lens[b]
      output[kv_indptr[b]:kv_indptr[b] + n] = req_to_token[req_pool_indices[b], start:start + n]
inputs:
  req_to_token: "[max_requests, max_context] int32; the cache slot of each token of each request"
  req_pool_indices: "[batch] int64, each request's row; rows may repeat"
  page_kernel_lens: "[batch] int64 or int32, the tokens in each window; may be 0, even for all requests"
  kv_start_idx: "[batch], in the dtype of page_kernel_lens, where each window starts; None for 0"
  kv_indptr: "[batch + 1] int32, the running total of page_kernel_lens, from 0"
  kv_indices_dtype: "the output's dtype: int32, or int64 for the Triton attention backend"
layouts:
  req_to_token: contiguous
  req_pool_indices: contiguous
  page_kernel_lens: contiguous
  kv_start_idx: contiguous
  kv_indptr: contiguous
pool:
  caches: [req_to_token]
  indices: {req_pool_indices: 1}
outputs:
  output: {about: the packed slots, shape: "[kv_indptr[-1]]", dtype: kv_indices_dtype, tolerance: exact}
host_readable: [page_kernel_lens, kv_indptr]
data_movement: true
preconditions:
  - Every window lies within its row.
notes:
  - The attention backends launch this kernel inline. A port allocates its argument `kv_indices`.
work:
  bytes_read: 4 * len(output) + nbytes(req_pool_indices, page_kernel_lens, kv_start_idx, kv_indptr[:-1])
  bytes_written: nbytes(output)
cases:
  - {id: llama_8k, batch: 9, max_requests: 16, longest: 8192}
  - {id: one_token, batch: 1, max_requests: 4, longest: 1}
  - {id: sliding_window, batch: 17, max_requests: 32, longest: 1023, max_start: 3000}
  - {id: empty_prefixes, batch: 255, max_requests: 255, longest: 3, shortest: 0, lens_dtype: int32}
  - {id: short_windows, batch: 127, max_requests: 128, longest: 255, max_start: 127, lens_dtype: int32}
  - {id: equal_lengths, batch: 5, max_requests: 8, longest: 513, shortest: 513}
  - {id: int64_indices, batch: 17, max_requests: 32, longest: 1023, max_start: 3000, kv_indices_dtype: int64}
  - {id: no_prefixes, batch: 3, max_requests: 4, longest: 0, lens_dtype: int32}
  - {id: far_rows, batch: 9, max_requests: 16, longest: 8192, far: true}
performance:
  - {id: llama3_8b_decode, batch: 256, max_requests: 512, longest: 8192}
  - {id: gemma2_9b_window, batch: 128, max_requests: 512, longest: 4096, shortest: 2048, max_start: 4096}
between: {}
ranges:
  batch: {min: 1, max: 48}
  max_requests: {min: 48, max: 96}
  longest: {min: 1, max: 3000}
  shortest: [0, 1]
  max_start: [null, 1, 1000]
  lens_dtype: [int64, int32]
  kv_indices_dtype: [int32, int64]

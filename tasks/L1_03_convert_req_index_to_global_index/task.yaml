schema_version: 1
version: 2
title: Turn sparse attention's positions into cache slots
category: kv_cache
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/attention/backends/mla/flashmla_sparse.py
  kernel: _convert_req_index_to_global_index_kernel
  launcher: triton_convert_req_index_to_global_index
callers:
  - vllm/v1/attention/backends/mla/flashmla_sparse.py:747
  - vllm/v1/attention/backends/mla/flashmla_sparse.py:782
  - vllm/v1/attention/backends/mla/rocm_aiter_mla_sparse.py:295
semantics: |
  Each query token `t` attends to some positions of its own request. Find where each is stored. With
  `i = token_indices[t, k]`, the first rule that applies gives `output[t, k]`:

      -1                                    if i < 0 or i // BLOCK_SIZE >= max_blocks
      prefill_workspace_starts[p] + i       if HAS_PREFILL_WORKSPACE and p = prefill_workspace_request_ids[t] >= 0
      block_table[req_id[t], i // BLOCK_SIZE] * BLOCK_SIZE + i % BLOCK_SIZE
inputs:
  req_id: "[tokens] int32, each token's row of block_table"
  block_table: "[requests, max_blocks] int32"
  token_indices: "[tokens, NUM_TOPK_TOKENS] int32, positions in the request, padded with -1"
  BLOCK_SIZE: int, the tokens in a cache block
  NUM_TOPK_TOKENS: int, a multiple of 128
  HAS_PREFILL_WORKSPACE: bool
  prefill_workspace_request_ids: "[tokens] int32, the token's prefill request or -1 in decode; None without a workspace"
  prefill_workspace_starts: "[prefills] int32, where each prefill request starts in the workspace, or None"
layouts:
  req_id: contiguous
  block_table: contiguous
  token_indices: contiguous
  prefill_workspace_request_ids: contiguous
  prefill_workspace_starts: contiguous
outputs:
  output: {about: the slots, shape: token_indices.shape, dtype: int32, tolerance: exact}
notes:
  - Upstream's argument `BLOCK_N` is only a tile width, and is left out.
work:
  bytes_read: >-
    nbytes(req_id, token_indices, prefill_workspace_request_ids, prefill_workspace_starts)
    + 4 * distinct(table_entries(inputs)[prefill_workspace_request_ids < 0 if prefills else ...])
  bytes_written: nbytes(output)
cases:
  - {id: deepseek_decode, tokens: 9, requests: 9, context: 32768}
  - {id: one_short_request, tokens: 1, requests: 1, context: 1023}
  - {id: mixed_prefill, tokens: 31, requests: 7, context: 1023, topk: 512, prefills: 3}
  - {id: prefill_only, tokens: 127, requests: 3, context: 255, topk: 128, prefills: 3}
  - {id: past_the_table, tokens: 17, requests: 4, context: 256, topk: 384, overrun: 300, prefills: 1}
  - {id: small_blocks, tokens: 255, requests: 64, context: 127, topk: 128, block_size: 16, overrun: 40}
  - {id: single_token_blocks, tokens: 5, requests: 3, context: 3000, block_size: 1, overrun: 100}
performance:
  - {id: deepseek_v32_decode, tokens: 256, requests: 128, context: 131072}
  - {id: deepseek_v32_mixed, tokens: 2048, requests: 16, context: 32768, prefills: 12}
between: {prefills: 2}
ranges:
  tokens: {min: 8, max: 32}
  requests: {min: 3, max: 8}
  context: {min: 64, max: 20000}
  topk: [128, 640, 2048]
  block_size: [1, 32, 64]
  prefills: [0, 1, 2]
  overrun: [0, 200]

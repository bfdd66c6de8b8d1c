schema_version: 1
version: 2
title: Pack the block table into page indices
category: kv_cache
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/attention/backends/flashinfer.py
  kernel: _copy_page_indices_kernel
  launcher: FlashInferMetadataBuilder._compute_flashinfer_kv_metadata
callers: [vllm/v1/attention/backends/flashinfer.py:760]
semantics: |
  Lay the filled part of each row of the block table end to end. For each request `b`:

      start, end = cu_num_blocks[b], cu_num_blocks[b + 1]
      output[start:end] = block_table[b, :end - start]
inputs:
  block_table: "[batch, max_blocks] int32"
  cu_num_blocks: "[batch + 1] int32, the running total of blocks, from 0; a request may have none"
layouts:
  block_table: contiguous
  cu_num_blocks: contiguous
outputs:
  output: {about: the packed page indices, shape: "[cu_num_blocks[-1]]", dtype: int32, tolerance: exact}
host_readable: [cu_num_blocks]
data_movement: true
notes:
  - >-
    Upstream's launcher also computes the running total and the last pages' lengths on the host. The task is the
    kernel alone, and a port allocates its argument `page_indices`.
work:
  bytes_read: nbytes(cu_num_blocks, output)
  bytes_written: nbytes(output)
cases:
  - {id: llama_128k, batch: 9, longest: 8192}
  - {id: one_block, batch: 1, longest: 1}
  - {id: one_request, batch: 1, longest: 1023}
  - {id: equal_rows, batch: 7, longest: 1025, shortest: 1025}
  - {id: padded_batch, batch: 255, longest: 3, shortest: 0, spare: 61}
  - {id: wide_table, batch: 127, longest: 255, spare: 1793}
performance:
  - {id: llama3_8b_128k, batch: 256, longest: 8192}
  - {id: qwen3_32b_8k, batch: 512, longest: 512, spare: 2048}
between: {}
ranges:
  batch: {min: 1, max: 64}
  longest: {min: 1, max: 3000}
  shortest: [0, 1]
  spare: [0, 5, 128]

schema_version: 1
version: 2
title: Gather the batch's block tables
category: kv_cache
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/worker/gpu/block_table.py
  kernel: _gather_block_tables_kernel
  launcher: BlockTables.gather_block_tables
callers: [vllm/v1/worker/gpu/model_runner.py:503]
semantics: |
  Each KV cache group has a table with a row for every request that the engine knows. Copy the rows of the
  requests in this batch, as far as they are filled, to the top of the group's input table:

      for each group g, and each b in range(len(idx_mapping)):
          r = idx_mapping[b]
          n = num_blocks[g, r]
          input_block_table_g[b, :n] = block_table_g[r, :n]

  Everything else in the input tables keeps its value. The tables are reachable by name and through the
  two pointer tables, which let one launch serve all groups.
inputs:
  idx_mapping: "[batch] int32, the distinct request slot of each row of the batch"
  block_table_ptrs: "[groups] uint64, the address of each block_table_g"
  input_block_table_ptrs: "[groups] uint64, the address of each input_block_table_g"
  block_table_strides: "[groups] int64, the row stride that both tables of a group share"
  num_blocks: "[groups, max_requests] int32, how much of each row is filled"
  block_table_0: "[max_requests, max_blocks] int32; each group has its own max_blocks"
  block_table_1: the same for the second group, or None
  block_table_2: the same for the third group, or None
  block_table_3: the same for the fourth group, or None
  block_table_4: the same for the fifth group, or None
  block_table_5: the same for the sixth group, or None
  block_table_6: the same for the seventh group, or None
  input_block_table_0: shaped like block_table_0
  input_block_table_1: shaped like block_table_1, or None
  input_block_table_2: shaped like block_table_2, or None
  input_block_table_3: shaped like block_table_3, or None
  input_block_table_4: shaped like block_table_4, or None
  input_block_table_5: shaped like block_table_5, or None
  input_block_table_6: shaped like block_table_6, or None
layouts:
  idx_mapping: contiguous
  block_table_strides: contiguous
  num_blocks: contiguous
  block_table_0: contiguous
  block_table_1: contiguous
  block_table_2: contiguous
  block_table_3: contiguous
  block_table_4: contiguous
  block_table_5: contiguous
  block_table_6: contiguous
  input_block_table_0: contiguous
  input_block_table_1: contiguous
  input_block_table_2: contiguous
  input_block_table_3: contiguous
  input_block_table_4: contiguous
  input_block_table_5: contiguous
  input_block_table_6: contiguous
outputs:
  input_block_table_0: {about: the first group's gathered rows, tolerance: exact}
  input_block_table_1: {about: the second group's, tolerance: exact}
  input_block_table_2: {about: the third group's, tolerance: exact}
  input_block_table_3: {about: the fourth group's, tolerance: exact}
  input_block_table_4: {about: the fifth group's, tolerance: exact}
  input_block_table_5: {about: the sixth group's, tolerance: exact}
  input_block_table_6: {about: the seventh group's, tolerance: exact}
host_readable: [block_table_strides]
data_movement: true
notes:
  - The engine has no limit on the number of groups. Gemma 3 27B has seven, and no case has more.
work:
  bytes_read: >-
    4 * num_blocks[:, idx_mapping].sum() + (1 + groups) * nbytes(idx_mapping)
    + nbytes(block_table_ptrs, input_block_table_ptrs, block_table_strides)
  bytes_written: 4 * num_blocks[:, idx_mapping].sum()
cases:
  - {id: llama_128k, batch: 17, max_requests: 32, max_blocks: 8192}
  - {id: one_request, batch: 1, max_requests: 4, max_blocks: 64}
  - {id: full_batch, batch: 127, max_requests: 127, max_blocks: 255}
  - {id: gemma_two_groups, batch: 31, max_requests: 64, max_blocks: 2050, groups: 2}
  - {id: three_groups, batch: 255, max_requests: 256, max_blocks: 1023, groups: 3}
  - {id: short_rows, batch: 40, max_requests: 50, max_blocks: 3, groups: 2}
  - {id: gemma3_seven_groups, batch: 9, max_requests: 16, max_blocks: 300, groups: 7, equal_widths: true}
performance:
  - {id: llama3_8b_128k, batch: 256, max_requests: 1024, max_blocks: 8192}
  - {id: gemma3_27b_128k, batch: 256, max_requests: 256, max_blocks: 8192, groups: 7, equal_widths: true}
between: {}
ranges:
  batch: {min: 1, max: 64}
  max_requests: {min: 64, max: 128}
  max_blocks: {min: 4, max: 3000}
  groups: {min: 1, max: 7}
  equal_widths: [false, true]

schema_version: 1
version: 2
title: Map tokens to KV cache slots
category: kv_cache
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/worker/gpu/block_table.py
  kernel: _compute_slot_mappings_kernel
  launcher: BlockTables.compute_slot_mappings
callers: [vllm/v1/worker/gpu/model_runner.py:566, vllm/v1/worker/gpu/spec_decode/eagle.py:173]
semantics: |
  Request `b` owns the tokens from `query_start_loc[b]` up to `query_start_loc[b + 1]`. For each KV cache group
  `g`, with `size = block_sizes_tensor[g]`, and each token `t` of request `b`:

      block = input_block_table_g[b, positions[t] // size]
      output[g, t] = block * size + positions[t] % size

  The rest of each row, `output[g, tokens:]`, is -1. The tables are reachable by name and through the pointer
  table, which lets one launch serve all groups.
inputs:
  query_start_loc: "[batch + 1] int32, rising from 0 to tokens"
  positions: "[tokens] int64, each token's position in its sequence"
  max_num_batched_tokens: int, at least tokens
  block_sizes_tensor: "[groups] int32, the tokens in a block of each group; not always a power of two"
  block_table_strides: "[groups] int64, the row stride of each table"
  input_block_table_ptrs: "[groups] uint64, the address of each input_block_table_g"
  input_block_table_0: "[batch, max_blocks] int32, the first group's table"
  input_block_table_1: the second group's, with its own width, or None
  input_block_table_2: the third group's, or None
  input_block_table_3: the fourth group's, or None
  input_block_table_4: the fifth group's, or None
  input_block_table_5: the sixth group's, or None
  input_block_table_6: the seventh group's, or None
layouts:
  query_start_loc: contiguous
  positions: contiguous
  block_sizes_tensor: contiguous
  block_table_strides: contiguous
  input_block_table_0: contiguous
  input_block_table_1: contiguous
  input_block_table_2: contiguous
  input_block_table_3: contiguous
  input_block_table_4: contiguous
  input_block_table_5: contiguous
  input_block_table_6: contiguous
outputs:
  output:
    about: each token's slot in each group's cache, padded with -1
    shape: len(block_sizes_tensor), max_num_batched_tokens
    dtype: int64
    tolerance: exact
host_readable: [query_start_loc, block_sizes_tensor, block_table_strides]
preconditions:
  - Every slot is below `2 ** 31`, since upstream multiplies the block number in int32.
notes:
  - >-
    Upstream fills the engine's buffer `slot_mappings` and returns its first `tokens` columns. Captured graphs read
    the padding too, so the output is the whole buffer, which a port allocates.
  - The engine has no limit on the number of groups. Gemma 3 27B has seven, and no case has more.
  - Serving's calls move only a megabyte or two, so the time of this task is about that of one launch.
work:
  bytes_read: >-
    nbytes(query_start_loc, positions, block_sizes_tensor, block_table_strides, input_block_table_ptrs)
    + 4 * blocks_touched(query_start_loc, positions, block_sizes)
  bytes_written: nbytes(output)
cases:
  - {id: llama_decode, batch: 127, longest: 1, context: 8192, block_sizes: [16], spare: 1921}
  - {id: one_token, batch: 1, longest: 1, context: 64, block_sizes: [16], spare: 7}
  - {id: full_buffer, batch: 3, longest: 2500, shortest: 1023, context: 131072, block_sizes: [16], spare: 0}
  - {id: gemma_two_groups, batch: 17, longest: 255, context: 4096, block_sizes: [16, 32], spare: 1025}
  - {id: hybrid_three_groups, batch: 5, longest: 1025, context: 2048, block_sizes: [528, 16, 128], spare: 1}
  - {id: single_token_blocks, batch: 255, longest: 4, context: 127, block_sizes: [1], spare: 1023}
  - {id: gemma3_seven_groups, batch: 9, longest: 300, context: 4096, block_sizes: [16, 16, 16, 16, 16, 16, 16], spare: 77}
performance:
  - {id: llama3_8b_decode, batch: 256, longest: 1, context: 131072, block_sizes: [16], spare: 7936}
  - {id: gemma3_27b_prefill, batch: 8, longest: 4096, context: 131072, block_sizes: [16, 16, 16, 16, 16, 16, 16], spare: 512}
between: {}
ranges:
  batch: {min: 1, max: 24}
  longest: [1, 4, 127, 1500]
  context: {min: 1500, max: 9000}
  block_sizes: [[16], [128], [16, 64], [48, 16, 32], [16, 32, 16, 64, 16], [32, 16, 16, 48, 16, 128, 64]]
  spare: {min: 128, max: 2500}

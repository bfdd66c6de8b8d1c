schema_version: 1
version: 2
title: Mamba-2 state passing between chunks
category: ssm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/mamba/ops/ssd_state_passing.py
  kernel: _state_passing_fwd_kernel
  launcher: _state_passing_fwd
callers: [vllm/model_executor/layers/mamba/ops/ssd_combined.py:114]
semantics: |
  Chunk `c` belongs to sequence `seq_idx[c]`, and `states[c]` is what its own tokens add to the state. For each head `h`:

      before = output[c - 1, h]                   # unrounded, if chunk c - 1 is of the same sequence
      before = initial_states[seq_idx[c], h]      # otherwise; zeros when there are no initial states
      output[c, h] = exp(dA_cumsum[h, c, -1]) * before + states[c, h]
inputs:
  states: "[chunks, heads, dim] float32, where dim is head_dim * dstate"
  dA_cumsum: "[heads, chunks, chunk_size] float32, at most 0; only each chunk's last entry is used"
  cu_chunk_seqlens: "[chunks + 1] int32, where each chunk starts; not used"
  seq_idx: "[chunks] int32, from 0 and rising by at most 1"
  initial_states: "[batch, heads, dim] in out_dtype, or None"
  out_dtype: a torch dtype
layouts:
  states: contiguous
  dA_cumsum: contiguous
  cu_chunk_seqlens: contiguous
  seq_idx: contiguous
  initial_states: contiguous
outputs:
  output: {about: the state at the end of each chunk, shape: states.shape, dtype: out_dtype, tolerance: elementwise}
host_readable: [cu_chunk_seqlens, seq_idx]
work:
  vector_flops: 2 * states[0].numel() * (len(states) - (0 if resumed else batch))
  bytes_read: nbytes(states, dA_cumsum[..., -1], seq_idx, initial_states)
  bytes_written: nbytes(output)
cases:
  - {id: nemotron_h_tp8, batch: 2, longest: 1023, heads: 16, dim: 8192, state_dtype: bfloat16, resumed: true}
  - {id: one_token, batch: 1, longest: 1, heads: 4, dim: 256, state_dtype: bfloat16, resumed: true}
  - {id: fresh_sequences, batch: 5, longest: 255, heads: 3, dim: 1023, state_dtype: float32, chunk_size: 64}
  - {id: many_chunks, batch: 1, longest: 2049, heads: 2, dim: 127, state_dtype: float32, chunk_size: 32, scale: 1.0e-6}
  - {id: many_sequences, batch: 17, longest: 127, heads: 5, dim: 600, state_dtype: float16, chunk_size: 64, resumed: true, scale: 500}
  - {id: several_tiles, batch: 3, longest: 400, heads: 2, dim: 4100, state_dtype: float32, chunk_size: 128, resumed: true}
  - {id: many_heads, batch: 2, longest: 100, heads: 64, dim: 256, state_dtype: bfloat16, chunk_size: 64, resumed: true}
  - {id: one_resumed_ragged, batch: 1, longest: 100, heads: 2, dim: 127, state_dtype: float32, chunk_size: 32, resumed: true}
performance:
  - {id: nemotron_h_8b_prefill, batch: 4, longest: 4096, heads: 128, dim: 8192, state_dtype: bfloat16, chunk_size: 128, resumed: true}
  - {id: mamba_codestral_7b_prefill, batch: 1, longest: 8192, heads: 128, dim: 8192, state_dtype: bfloat16}
between: {}
ranges:
  batch: {min: 1, max: 5}
  longest: {min: 1, max: 700}
  heads: {min: 2, max: 8}
  dim: {min: 64, max: 2048, step: 32}
  chunk_size: [64, 128, 256]
  state_dtype: [bfloat16, float16, float32]
  resumed: [true, false]

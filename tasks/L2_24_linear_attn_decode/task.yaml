schema_version: 1
version: 2
title: One decoding step of lightning attention
category: attention
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/lightning_attn.py
  kernel: _linear_attn_decode_kernel
  launcher: linear_decode_forward_triton
callers: [vllm/model_executor/layers/mamba/linear_attn.py:303]
semantics: |
  For each row `b` whose `slot = slot_idx[b]` is not -1, and each head `h`:

      state = exp(-slope_rate[h]) * kv_caches[slot, h] + outer(k[b, h, 0], v[b, h, 0])
      output[b, h * head_dim:(h + 1) * head_dim] = q[b, h, 0] @ state       # before the state is rounded
      kv_caches[slot, h] = state

  The output of a row whose slot is -1 is unspecified. Slots that no row names keep their values.
inputs:
  q: "[batch, heads, 1, head_dim]"
  k: "[batch, heads, 1, head_dim]"
  v: "[batch, heads, 1, head_dim]"
  kv_caches: "[slots, heads, head_dim, head_dim], whose dtype may differ from that of q"
  slope_rate: "[heads, 1, 1] float32, positive"
  slot_idx: "[batch] int32; -1 marks padding"
layouts:
  q: contiguous
  k: contiguous
  v: contiguous
  kv_caches: [0]
  slope_rate: contiguous
  slot_idx: contiguous
pool:
  caches: [kv_caches]
  indices: {slot_idx: 1}
outputs:
  output: {about: the attended values, shape: "len(q), q[0].numel()", dtype: q.dtype, tolerance: reduction}
  kv_caches: {about: the updated states, tolerance: reduction, narrowest: k.dtype, row_axes: 2}
preconditions:
  - "`head_dim` is a power of two and at least 32."
  - No slot appears twice.
notes:
  - MiniMax serves with q, k and v in float32 and the state in the model's dtype.
  - Upstream rounds the outer product to the dtype of `k`. Its `BLOCK_SIZE` is only a tile size, and is left out.
work:
  vector_flops: 4 * (batch - padding) * kv_caches[0].numel()
  bytes_read: (batch - padding) * nbytes(q[0], k[0], v[0], kv_caches[0]) + nbytes(slope_rate, slot_idx)
  bytes_written: (batch - padding) * nbytes(output[0], kv_caches[0])
cases:
  - {id: minimax_tp8, batch: 5, heads: 8, head_dim: 128, dtype: float32, state_dtype: bfloat16, padding: 1}
  - {id: one_row, batch: 1, heads: 1, head_dim: 64, dtype: bfloat16, state_dtype: bfloat16}
  - {id: mostly_padding, batch: 127, heads: 2, head_dim: 32, dtype: bfloat16, state_dtype: float32, padding: 90}
  - {id: half_precision, batch: 7, heads: 5, head_dim: 64, dtype: float16, state_dtype: float16, scale: 4}
  - {id: tiny_values, batch: 33, heads: 3, head_dim: 32, dtype: float32, state_dtype: float32, scale: 1.0e-4}
  - {id: large_values, batch: 2, heads: 2, head_dim: 256, dtype: float32, state_dtype: float32, scale: 1000}
  - {id: padded_pages, batch: 5, heads: 8, head_dim: 128, dtype: float32, state_dtype: bfloat16, padding: 1, as_views: true}
  - {id: far_slots, batch: 3, heads: 8, head_dim: 128, dtype: float32, state_dtype: bfloat16, padding: 1, far: true}
  - {id: many_rows, batch: 61, heads: 2, head_dim: 32, dtype: bfloat16, state_dtype: float32, padding: 3}
performance:
  - {id: minimax_text_01_tp8, batch: 256, heads: 8, head_dim: 128, dtype: float32, state_dtype: bfloat16}
  - {id: minimax_m1_decode, batch: 64, heads: 64, head_dim: 128, dtype: float32, state_dtype: bfloat16, padding: 3}
between: {}
ranges:
  batch: {min: 3, max: 12}
  heads: {min: 1, max: 6}
  head_dim: [32, 64, 128]
  dtype: [float32, bfloat16]
  state_dtype: [bfloat16, float32]
  padding: [0, 1, 2]

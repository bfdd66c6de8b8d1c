schema_version: 1
version: 2
title: Chunked gated delta rule, the states between chunks
category: ssm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fla/ops/chunk_delta_h.py
  kernel: chunk_gated_delta_rule_fwd_kernel_h_blockdim64
  launcher: chunk_gated_delta_rule_fwd_h
callers: [vllm/model_executor/layers/fla/ops/chunk.py:50, vllm/model_executor/layers/fla/ops/kda.py:1176]
semantics: |
  The sequences are the B rows or, with `cu_seqlens`, the spans `cu_seqlens[n]:cu_seqlens[n + 1]` of the one row.
  Each is cut into chunks of C tokens from its own start, so its last chunk may be short.
  C is `chunk_size`, and chunks are numbered in order through all sequences. Head `n` uses the key head
  `n // (H // Hg)`. For each sequence and head, the state `S` of [K, V] starts from `initial_state`. Then for each
  of its chunks in turn, with `last` the chunk's last token:

      h[chunk] = S
      v_new = u - w @ S
      S = exp(g[last]) * S + k.T @ (exp(g[last] - g)[:, None] * v_new)     # with g
      S = exp(gk[last])[:, None] * S + k.T @ v_new                         # with gk; k already carries its decay
      S = S + k.T @ v_new                                                  # with neither

  `final_state` is `S` after the sequence's last chunk.
inputs:
  k: "[B, T, Hg, K], bf16 or fp16, each vector of length at most 1"
  w: "[B, T, H, K], of k's dtype; the mixed keys of the WY representation"
  u: "[B, T, H, V], of k's dtype; its mixed values"
  g: "[B, T, H] fp32, the running sum of the log decays within each chunk, so at most 0; or None"
  gk: "[B, T, H, K] fp32, the same for each key channel; or None"
  initial_state: "[sequences, H, K, V], fp32, bf16 or fp16; or None for zeros"
  output_final_state: bool
  chunk_size: int, 64
  save_new_value: bool
  cu_seqlens: "[N + 1] int32, rising from 0 to T, with B = 1; or None"
layouts:
  k: contiguous
  w: contiguous
  u: contiguous
  g: contiguous
  gk: contiguous
  initial_state: contiguous
  cu_seqlens: contiguous
outputs:
  h:
    about: the state at the start of each chunk
    shape: >-
      len(k), cdiv(k.shape[1], chunk_size) if cu_seqlens is None else cdiv(cu_seqlens.diff(), chunk_size).sum(),
      *w.shape[2:], u.shape[-1]
    dtype: k.dtype
    tolerance: reduction
    row_axes: 2
  v_new:
    about: the values less what the state already holds for them
    shape: u.shape
    dtype: u.dtype
    tolerance: dot
    when: save_new_value
  final_state:
    about: the state after each sequence
    shape: "len(k) if cu_seqlens is None else len(cu_seqlens) - 1, *w.shape[2:], u.shape[-1]"
    dtype: float32
    tolerance: reduction
    narrowest: k.dtype
    row_axes: 2
    when: output_final_state
host_readable: [cu_seqlens]
preconditions:
  - No sequence is empty.
  - "`Hg` divides `H`. K and V are multiples of 8, up to 256."
  - At most one of `g` and `gk` is given, and with `gk`, `Hg` equals `H`.
  - With `cu_seqlens`, `gk` can have more than T tokens. Those after T hold any bits, and are not used.
  - Upstream's offsets have 32 bits, so every tensor has fewer than 2^31 elements.
notes:
  - Upstream keeps `S` in fp32. It rounds `S` and the decayed `v_new` to the dtype of `k` for the two products.
  - "`g` can fall below -100 within a chunk, so `exp(-g)` overflows in fp32."
work:
  cube_flops: 4 * u.numel() * key_dim
  cube_dtype: k.dtype
  vector_flops: u.numel() + (h.numel() if gate else 0)
  bytes_read: nbytes(k, w, u, g, initial_state, cu_seqlens) + (0 if gk is None else 4 * h.numel() // value_dim)
  bytes_written: nbytes(h, v_new, final_state)
cases:
  - {id: qwen3_next_tp2, batch: 2, longest: 129, heads: 16, key_heads: 8, key_dim: 128, value_dim: 128, dtype: bfloat16, state_dtype: bfloat16}
  - {id: single_tokens, batch: 3, longest: 1, heads: 2, key_heads: 2, key_dim: 40, value_dim: 40, dtype: bfloat16, gate: gk, magnitude: 0.0001}
  - {id: long_rows_ungated, batch: 2, longest: 1023, heads: 2, key_heads: 1, key_dim: 64, value_dim: 32, dtype: float16, gate: null, packed: false, state_dtype: null, output_final_state: false}
  - {id: channel_gates, batch: 3, longest: 255, heads: 2, key_heads: 2, key_dim: 104, value_dim: 72, dtype: float16, gate: gk}
  - {id: three_key_tiles, batch: 2, longest: 127, heads: 2, key_heads: 2, key_dim: 160, value_dim: 40, dtype: float16, gate: gk, packed: false}
  - {id: four_key_tiles, batch: 2, longest: 150, heads: 2, key_heads: 2, key_dim: 216, value_dim: 40, dtype: float16, gate: gk}
  - {id: widest_keys, batch: 3, longest: 192, heads: 6, key_heads: 2, key_dim: 256, value_dim: 40, dtype: float16}
  - {id: steep_decay, batch: 3, longest: 127, heads: 4, key_heads: 2, key_dim: 64, value_dim: 64, dtype: bfloat16, decay: 2, magnitude: 1000, save_new_value: false}
  - {id: kimi_linear_tp8_padded, batch: 2, longest: 70, heads: 4, key_heads: 4, key_dim: 128, value_dim: 128, dtype: bfloat16, gate: gk, padding: 5}
  - {id: many_short_sequences, batch: 54, longest: 5, heads: 4, key_heads: 2, key_dim: 64, value_dim: 64, dtype: bfloat16, state_dtype: float16}
  - {id: three_full_key_tiles, batch: 2, longest: 70, heads: 2, key_heads: 2, key_dim: 192, value_dim: 40, dtype: float16, gate: gk}
performance:
  - {id: qwen3_next_prefill, batch: 4, longest: 1536, heads: 32, key_heads: 16, key_dim: 128, value_dim: 128, dtype: bfloat16}
  - {id: kimi_linear_tp4_long, batch: 1, longest: 8192, heads: 8, key_heads: 8, key_dim: 128, value_dim: 128, dtype: bfloat16, gate: gk}
between: {}
ranges:
  batch: {min: 1, max: 3}
  longest: {min: 1, max: 200}
  packed: [true, false]
  gating: [{gate: g, heads: 4, key_heads: 2}, {gate: g, heads: 3, key_heads: 1}, {gate: gk, heads: 3, key_heads: 3}]
  key_dim: [64, 96, 128]
  value_dim: [64, 80, 128]
  dtype: [bfloat16, float16]
  state_dtype: [float32, bfloat16, float16, null]

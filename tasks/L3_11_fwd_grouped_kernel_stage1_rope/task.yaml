schema_version: 1
version: 2
title: First stage of split MLA decoding, with fused rotary embedding
category: attention
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/attention/triton_ops/rocm_mla_decode_rope.py
  kernel: _fwd_grouped_kernel_stage1_rope
  launcher: _decode_grouped_att_m_fwd_rope
not_called: >-
  Its one caller, which `SGLANG_ROCM_FUSED_DECODE_MLA` turns on, stops before the call: it expects the attention
  backend's metadata as a tuple of seven, and no backend provides that.
semantics: |
  Sequence `b` has one query token. Its keys are the rows `kv_indices[kv_indptr[b]:kv_indptr[b + 1]]` of
  `k_buffer`, its values are the same rows of `v_buffer`, and all heads share them. The last key is the newest.

  With `use_rope`, first rotate the `rotary_dim` channels from `kv_lora_rank` on, in the query and in the newest
  key alone. Neither `q` nor `k_buffer` is changed in memory. Pair `i` is channels `(i, i + rotary_dim / 2)` of
  that part when `is_neox_style`, and otherwise `(2 * i, 2 * i + 1)`:

      cos, sin = the two halves of cos_sin_cache[positions[b]]
      x1, x2 = x1 * cos[i] - x2 * sin[i], x2 * cos[i] + x1 * sin[i]
      k_pe_tokens_out[b, 0] = the newest key from channel kv_lora_rank on, after the rotation

  Split `s` holds the keys from `s * n` up to `(s + 1) * n`, where `n = ceil(length / num_kv_splits)`. For each
  head `h` and each split that has keys:

      scores = keys @ q[b, h] * sm_scale
      scores = logit_cap * tanh(scores / logit_cap)     # only when logit_cap > 0
      att_out[b, h, s] = softmax(scores) @ values
      att_lse[b, h, s] = log(sum(exp(scores)))

  A split without keys keeps its entries.
inputs:
  q: "[batch, heads, kv_lora_rank + rope_dim]"
  k_buffer: "[slots, 1, kv_lora_rank + rope_dim]"
  v_buffer: "[slots, 1, kv_lora_rank], a view of the first channels of k_buffer"
  att_out: "[batch, heads, num_kv_splits, kv_lora_rank] float32, a view of a buffer whose rows are one longer"
  att_lse: "[batch, heads, num_kv_splits] float32, a view of the last column of that buffer"
  kv_lora_rank: int
  cos_sin_cache: "[positions, rotary_dim] in the dtype of q; None without use_rope"
  positions: "[batch] int64; None without use_rope"
  rotary_dim: int, even and at most rope_dim
  kv_indptr: "[batch + 1] int32"
  kv_indices: "[tokens] int32"
  num_kv_splits: int
  sm_scale: float
  logit_cap: float, 0 for none
  use_rope: bool
  is_neox_style: bool
layouts:
  q: contiguous
  k_buffer: contiguous
  v_buffer: described
  att_out: described
  att_lse: described
  cos_sin_cache: contiguous
  positions: contiguous
  kv_indptr: contiguous
  kv_indices: contiguous
outputs:
  att_out: {about: each split's attended values, tolerance: reduction, narrowest: q.dtype}
  att_lse: {about: each split's log-sum-exp, tolerance: reduction, narrowest: q.dtype if use_rope else None, row_axes: 2}
  k_pe_tokens_out:
    about: the rotated positional part of each newest key
    shape: len(q), 1, q.shape[-1] - kv_lora_rank
    dtype: q.dtype
    tolerance: reduction
    when: use_rope
host_readable: [kv_indptr]
preconditions:
  - Every sequence has at least one key.
  - "`rope_dim` is a power of two and at least 16, since upstream loads the newest key without a mask."
  - "`k_buffer` has fewer than `2 ** 31` elements, since upstream's offsets are int32."
notes:
  - >-
    Upstream's `att_out` is the whole buffer. Here its last column has a key of its own, so that the size of the
    log-sum-exp does not widen the limit for the values.
  - Upstream rotates in the dtype of `q`, and rounds the probabilities to it before the second product.
  - >-
    The rotary branch guards a debug assertion with an `if` on a whole tile of heads, which Triton 3.6 refuses at
    the launcher's tile of 16. So with `use_rope` the unchanged kernel is launched with one head to a program.
    The assertion, that only the last split holds the newest key, is off by default and untrue of short sequences.
work:
  cube_flops: 2 * heads * len(kv_indices) * (2 * rank + rope_dim)
  cube_dtype: q.dtype
  vector_flops: 4 * heads * len(kv_indices)
  bytes_read: >-
    nbytes(q, kv_indptr, kv_indices, positions) + len(kv_indices) * nbytes(k_buffer[0])
    + use_rope * batch * rotary_dim * dtype.itemsize
  bytes_written: 4 * heads * (rank + 1) * split_count(kv_indptr.diff(), splits) + nbytes(k_pe_tokens_out)
cases:
  - {id: deepseek_tp8, batch: 2, longest: 255, heads: 16, dtype: bfloat16}
  - {id: single_keys, batch: 3, longest: 1, heads: 8, rank: 64, rope_dim: 32, dtype: bfloat16, is_neox_style: true}
  - {id: long_neox, batch: 2, longest: 1023, heads: 4, rank: 96, rope_dim: 32, dtype: float16, is_neox_style: true, splits: 3}
  - {id: minicpm3_heads, batch: 2, longest: 127, heads: 40, rank: 256, rope_dim: 32, dtype: float16, splits: 2}
  - {id: capped_partial_rotary, batch: 5, longest: 128, heads: 6, rank: 32, rotary_dim: 32, dtype: float16, logit_cap: 2.0, splits: 2}
  - {id: sharp_without_rope, batch: 6, longest: 70, heads: 20, rank: 48, rope_dim: 16, dtype: float16, use_rope: false, scale: 6, splits: 16}
  - {id: many_sequences, batch: 50, longest: 5, heads: 20, rank: 48, rope_dim: 16, dtype: float16, use_rope: false, splits: 1}
  - {id: full_buffer_narrow_rows, batch: 2, longest: 40, heads: 20, rank: 40, rope_dim: 16, dtype: float16, use_rope: false, splits: 1, spare_slots: 0}
performance:
  - {id: deepseek_v3_tp8_decode, batch: 64, longest: 4096, heads: 16, dtype: bfloat16, splits: 8}
  - {id: deepseek_v3_dp_decode, batch: 16, longest: 8192, heads: 128, dtype: bfloat16, splits: 16}
between: {}
ranges:
  batch: {min: 1, max: 3}
  longest: {min: 1, max: 200}
  heads: [8, 16, 24]
  rank: [128, 512]
  splits: [2, 4, 8]
  dtype: [bfloat16, float16]
  use_rope: [true, true, false]
  is_neox_style: [true, false]

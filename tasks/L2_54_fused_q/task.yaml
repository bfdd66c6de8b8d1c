schema_version: 1
title: Rotate and quantise the queries of sparse latent attention
category: attention
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/models/deepseek_v32/common/kernels.py
  kernel: _fused_q_kernel
callers: [vllm/models/deepseek_v32/attention.py:512]
semantics: |
  Everything is in fp32, with no rounding in between. To rotate a vector of token `t` with a table, take
  `cos, sin = table[positions[t], :32], table[positions[t], 32:]`, and for each `i` in `range(32)`:

      a, b = a * cos[i] - b * sin[i], b * cos[i] + a * sin[i]

  The pair `a, b` is the elements `2 * i, 2 * i + 1` when interleaved, and otherwise `i, i + 32`. Elements from 64 on stay as they are.

  For each token `t` and attention head `h`:

      r = q_pe[t, h], rotated with q_pe_cos_sin_cache, always interleaved
      mqa_q_fp8[t, h] = fp8(concat(ql_nope[t, h], r) / q_scale)       # when quantize_mqa
      q_pe_out[t, h] = r                                              # otherwise

  When `has_indexer`, also for each indexer head `h`:

      x = index_q[t, h], rotated with index_q_cos_sin_cache, interleaved if index_rope_interleave
      s = 2 ** ceil(log2(max(max(abs(x)), 1e-4) / 448))
      index_q_fp8[t, h] = fp8(x / s)
      index_weights_out[t, h] = index_weights[t, h] * s * index_weights_softmax_scale * index_weights_head_scale

  `fp8` clamps to [-448, 448] and casts to float8_e4m3fn: to nearest, ties to even, with subnormals.
inputs:
  positions: "[tokens] int64, rows of the tables"
  q_pe: "[tokens, heads, 64] bfloat16 or float16"
  q_pe_cos_sin_cache: "[context, 64], in the dtype of q_pe or in float32"
  index_q: "[tokens, index_heads, 128] in the dtype of q_pe, or None without an indexer"
  index_q_cos_sin_cache: like q_pe_cos_sin_cache, or None without an indexer
  ql_nope: "[tokens, heads, latent] in the dtype of q_pe, with latent up to 512. The head axis is outermost in memory. Used only when quantize_mqa."
  q_scale: float32 tensor without axes, above 0. Used only when quantize_mqa.
  index_weights: "[tokens, index_heads] in the dtype of q_pe, or None without an indexer"
  index_weights_softmax_scale: float
  index_weights_head_scale: float
  has_indexer: bool; false in a layer that reuses an earlier layer's choice of tokens
  index_rope_interleave: bool
  quantize_mqa: bool
layouts:
  positions: contiguous
  q_pe: rows
  q_pe_cos_sin_cache: contiguous
  index_q: contiguous
  index_q_cos_sin_cache: contiguous
  ql_nope: rows
  q_scale: contiguous
  index_weights: rows
outputs:
  mqa_q_fp8:
    about: the whole query as codes
    when: quantize_mqa
    shape: "*q_pe.shape[:2], ql_nope.shape[2] + 64"
    dtype: float8_e4m3fn
    tolerance: quantised
  q_pe_out: {about: the rotated part of the query, when: not quantize_mqa, shape: q_pe.shape, dtype: q_pe.dtype, tolerance: elementwise}
  index_q_fp8: {about: the indexer's query as codes, when: has_indexer, shape: index_q.shape, dtype: float8_e4m3fn, tolerance: quantised}
  index_weights_out: {about: the indexer heads' weights times their scales, when: has_indexer, shape: index_weights.shape, dtype: float32, tolerance: elementwise}
preconditions:
  - No tensor spans 2^31 elements.
notes:
  - An indexer head is not compared if log2(s) lies within 1e-4 of an integer before it is rounded up.
  - Upstream's launcher returns `mqa_q_fp8` or `q_pe_out` in one place, and unwritten tensors for an absent indexer.
  - On some NVIDIA GPUs the launcher calls a CuTe kernel in place of this one. Programmatic dependent launch and the fp8 format of some AMD GPUs are left out.
work:
  vector_flops: tokens * (heads * (192 + quantize_mqa * (latent + 64)) + index_heads * (192 + 3 * 128))
  bytes_read: >-
    nbytes(positions, q_pe, index_q, index_weights) + quantize_mqa * nbytes(ql_nope)
    + distinct(positions) * nbytes(q_pe_cos_sin_cache, index_q_cos_sin_cache) // context
  bytes_written: nbytes(mqa_q_fp8, q_pe_out, index_q_fp8, index_weights_out)
cases:
  - {id: deepseek_v32_fp8, tokens: 53, heads: 16, index_heads: 64, q_scale: 0.0137}
  - {id: one_token, tokens: 1, heads: 16, index_heads: 64, q_scale: 1}
  - {id: deepseek_v32_all_heads, tokens: 5, heads: 128, index_heads: 64, table_dtype: float32}
  - {id: glm_interleaved, tokens: 31, heads: 8, index_heads: 32, interleave: true}
  - {id: shared_layer, tokens: 7, heads: 128, q_scale: 0.00371}
  - {id: odd_heads, tokens: 63, heads: 9, index_heads: 3, latent: 320, q_scale: 0.5, interleave: true, dtype: float16, scale: 100}
  - {id: shared_layer_unquantised, tokens: 65, heads: 5, dtype: float16}
  - {id: around_the_floor, tokens: 9, heads: 16, index_heads: 64, q_scale: 0.00113, scale: 3e-5}
  - {id: views, tokens: 9, heads: 16, index_heads: 64, q_scale: 0.0137, as_views: true}
performance:
  - {id: deepseek_v32_tp8_prefill, tokens: 2048, heads: 16, index_heads: 64, q_scale: 1, context: 16384}
  - {id: glm5_decode, tokens: 512, heads: 64, index_heads: 32, interleave: true, context: 16384}
between: {}
ranges:
  tokens: {min: 2, max: 64}
  heads: [3, 8, 16]
  index_heads: [0, 32, 64]
  q_scale: [null, 1, 0.0291]
  interleave: [true, false]
  scale: [0.1, 1, 10]

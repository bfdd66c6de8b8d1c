schema_version: 1
version: 2
title: Multimodal rotary embedding, in place
category: attention
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/rotary_embedding/mrope.py
  kernel: _triton_mrope_forward
  launcher: triton_mrope
callers: [vllm/model_executor/layers/rotary_embedding/mrope.py:341]
semantics: |
  A token has three positions: time, height and width, the axes 0, 1 and 2 of `cos` and `sin`. Each of the
  `half = rotary_dim / 2` pairs of channels follows one of them. With `t, h, w = mrope_section`:

  - in runs, the first `t` pairs follow axis 0, the next `h` axis 1, and the last `w` axis 2;
  - with `mrope_interleaved`, pair `i` follows axis 1 if `i % 3 == 1` and `i < 3 * h`, axis 2 if `i % 3 == 2` and
    `i < 3 * w`, and otherwise axis 0.

  In every head `x` of `q` and of `k`, for each pair `i`:

      c, s = cos[axis, token, i], sin[axis, token, i]
      x[i], x[i + half] = x[i] * c - x[i + half] * s, x[i + half] * c + x[i] * s

  Channels from `rotary_dim` on keep their values.
inputs:
  q: "[tokens, heads * head_size]"
  k: "[tokens, kv_heads * head_size]"
  cos: "[3, tokens, rotary_dim / 2] in the dtype of q; serving passes cos and sin as the halves of one tensor's rows"
  sin: "[3, tokens, rotary_dim / 2] in the dtype of q"
  mrope_section: a list of three ints that sum to rotary_dim / 2
  head_size: int
  rotary_dim: int, even and at most head_size
  mrope_interleaved: bool
layouts:
  q: [0]
  k: [0]
  cos: [1]
  sin: {like: cos}
outputs:
  q: {about: the rotated queries, tolerance: reduction}
  k: {about: the rotated keys, tolerance: reduction}
notes:
  - Upstream rounds each product to the dtype of `cos`.
  - Upstream first copies any input that is not contiguous, and returns the rotated copy. A port rotates the view itself.
  - >-
    With `mrope_interleaved` and `rotary_dim` below `head_size`, upstream reads beyond a token's row of `cos` and `sin`,
    and drops those values. For a single token, that read can leave the tensor.
work:
  vector_flops: 3 * tokens * (heads + kv_heads) * rotary_dim
  bytes_read: nbytes(q, k) * rotary_dim // head_size + nbytes(cos, sin) // 3
  bytes_written: nbytes(q, k) * rotary_dim // head_size
cases:
  - {id: qwen2_vl, tokens: 33, heads: 28, kv_heads: 4, head_size: 128, section: [16, 24, 24], dtype: bfloat16}
  - {id: qwen3_vl, tokens: 127, heads: 8, kv_heads: 2, head_size: 128, section: [24, 20, 20], dtype: bfloat16, interleaved: true}
  - {id: one_token, tokens: 1, heads: 1, kv_heads: 1, head_size: 64, section: [8, 12, 12], dtype: bfloat16}
  - {id: partial_rotary, tokens: 255, heads: 6, kv_heads: 3, head_size: 128, section: [8, 12, 12], dtype: float16, scale: 300}
  - {id: odd_head_size, tokens: 1023, heads: 3, kv_heads: 1, head_size: 80, section: [10, 17, 13], dtype: float32, scale: 1.0e-6}
  - {id: uneven_interleaving, tokens: 17, heads: 5, kv_heads: 5, head_size: 64, section: [17, 9, 6], dtype: float32, interleaved: true}
  - {id: interleaved_partial_rotary, tokens: 19, heads: 8, kv_heads: 2, head_size: 256, section: [11, 11, 10], dtype: bfloat16, interleaved: true, fused: true}
  - {id: views, tokens: 33, heads: 28, kv_heads: 4, head_size: 128, section: [16, 24, 24], dtype: bfloat16, as_views: true}
performance:
  - {id: qwen2_vl_7b_prefill, tokens: 8192, heads: 28, kv_heads: 4, head_size: 128, section: [16, 24, 24], dtype: bfloat16}
  - {id: qwen3_vl_32b_prefill, tokens: 4096, heads: 64, kv_heads: 8, head_size: 128, section: [24, 20, 20], dtype: bfloat16, interleaved: true}
between: {}
ranges:
  tokens: {min: 1, max: 200}
  heads: {min: 4, max: 16}
  kv_heads: {min: 1, max: 4}
  rotation:
    - {head_size: 128, section: [16, 24, 24]}
    - {head_size: 128, section: [8, 12, 12]}
    - {head_size: 128, section: [24, 20, 20], interleaved: true}
    - {head_size: 64, section: [11, 11, 10], interleaved: true}
    - {head_size: 128, section: [11, 11, 10], interleaved: true}
  dtype: [bfloat16, float16, float32]
  fused: [true, false]

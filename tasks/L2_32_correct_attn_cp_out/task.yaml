schema_version: 1
version: 2
title: Rescaling of one rank's attention output under context parallelism
category: attention
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/attention/ops/common.py
  kernel: _correct_attn_cp_out_kernel
  launcher: correct_attn_out
callers: [vllm/v1/attention/ops/common.py:206]
semantics: |
  Each rank has attended to its own keys. This rank's output is scaled by its share of the whole softmax, so that
  a sum over ranks gives the result. `log` and `exp` are to base e when `is_lse_base_on_e`, and otherwise to base 2.

      parts = lses[:, b, h]                   # NaN and +inf count as -inf: that rank has no keys
      lse[b, h] = log(sum(exp(parts)))        # without overflow; -inf when no rank has keys
      out[b, h] *= exp(parts[cp_rank] - lse[b, h])      # 0 when this rank has no keys
inputs:
  out: "[batch, heads, head_dim], finite; the first two axes may be transposed in memory"
  lses: "[ranks, batch, heads] float32, or the model's dtype from the Triton MLA backend"
  cp_rank: int, below ranks
  is_lse_base_on_e: bool
layouts:
  out: rows
  lses: contiguous
outputs:
  out: {about: this rank's term of the result, tolerance: elementwise}
  lse: {about: the log-sum-exp over all ranks, shape: "lses.shape[1:]", dtype: lses.dtype, tolerance: elementwise, row_axes: 2}
preconditions:
  - "`ranks` and `head_dim` are powers of two, since upstream has no masks."
  - "`out` and `lses` each span fewer than `2 ** 31` elements."
notes:
  - Upstream's `ctx` only caches the compiled kernel, and is left out. So are the extra axes of size 1 that it squeezes.
work:
  vector_flops: out.numel() + 3 * lses.numel()
  bytes_read: nbytes(out, lses)
  bytes_written: nbytes(out, lse)
cases:
  - {id: deepseek_mla, batch: 7, heads: 128, head_dim: 512, ranks: 8, dtype: bfloat16}
  - {id: one_token, batch: 1, heads: 16, head_dim: 128, ranks: 2, dtype: bfloat16}
  - {id: base_two_padded, batch: 127, heads: 3, head_dim: 64, ranks: 4, dtype: float16, base_e: false, empty: -.inf, padding: 5}
  - {id: empty_as_inf, batch: 255, heads: 2, head_dim: 32, ranks: 2, dtype: float32, empty: .inf, padding: 2, scale: 1.0e-6}
  - {id: empty_as_nan, batch: 31, heads: 6, head_dim: 64, ranks: 4, dtype: float16, empty: .nan, head_major: true}
  - {id: far_apart, batch: 1023, heads: 1, head_dim: 16, ranks: 2, dtype: float16, lse_std: 100, scale: 1000}
  - {id: triton_mla_lses, batch: 5, heads: 32, head_dim: 512, ranks: 2, dtype: bfloat16, lse_dtype: bfloat16}
  - {id: views, batch: 9, heads: 16, head_dim: 128, ranks: 2, dtype: bfloat16, as_views: true}
  - {id: lse_near_zero, batch: 31, heads: 2, head_dim: 32, ranks: 2, dtype: float32, lse_mean: -0.7, lse_std: 0.2}
performance:
  - {id: deepseek_v3_dcp8, batch: 256, heads: 128, head_dim: 512, ranks: 8, dtype: bfloat16}
  - {id: qwen3_235b_dcp2, batch: 1024, heads: 16, head_dim: 128, ranks: 2, dtype: bfloat16}
between: {}
ranges:
  batch: {min: 2, max: 100}
  heads: {min: 4, max: 16}
  head_dim: [64, 128, 512]
  ranks: [2, 4, 8]
  dtype: [bfloat16, float16, float32]
  base_e: [true, false]
  empty: [null, .inf, -.inf, .nan]
  padding: [0, 1]
  head_major: [true, false]
  lse_dtype: [float32, float32, bfloat16]

schema_version: 1
version: 2
title: Mamba-2 time steps and their cumulative decay within chunks
category: ssm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/mamba/ops/ssd_chunk_state.py
  kernel: _chunk_cumsum_fwd_kernel
  launcher: _chunk_cumsum_fwd
callers: [vllm/model_executor/layers/mamba/ops/ssd_combined.py:92]
semantics: |
  Chunk `c` holds the tokens from `cu_chunk_seqlens[c]` up to `cu_chunk_seqlens[c + 1]`. For its token number `i`,
  which is row `t` of `dt`, and each head `h`, in fp32:

      step = dt[t, h] + dt_bias[h]            # the bias only when given
      step = log(1 + exp(step))               # only when dt_softplus, and without overflow
      dt_out[h, c, i] = clamp(step, *dt_limit)

  After the chunk's last token `dt_out` is zero. Then, over the whole of `chunk_size`:

      dA_cumsum[h, c] = cumsum(dt_out[h, c] * A[h])
inputs:
  dt: "[tokens, heads]"
  A: "[heads] float32, negative"
  chunk_size: int
  cu_chunk_seqlens: "[chunks + 1] int32; each chunk has from 1 to chunk_size tokens"
  dt_bias: "[heads] in the dtype of dt, or None"
  dt_softplus: bool
  dt_limit: "[low, high], two floats; high may be infinite"
layouts:
  dt: [0]
  A: contiguous
  cu_chunk_seqlens: contiguous
  dt_bias: contiguous
outputs:
  dA_cumsum:
    about: the logarithm of the decay since the chunk began
    shape: len(A), len(cu_chunk_seqlens) - 1, chunk_size
    dtype: float32
    tolerance: elementwise
    row_axes: 2
  dt_out:
    about: the time steps
    shape: len(A), len(cu_chunk_seqlens) - 1, chunk_size
    dtype: float32
    tolerance: elementwise
    row_axes: 2
host_readable: [cu_chunk_seqlens]
notes:
  - Upstream's softplus is the identity above 20, where the two agree in fp32.
work:
  vector_flops: (3 + (dt_bias is not None) + 3 * dt_softplus) * dt.numel()
  bytes_read: nbytes(dt, A, dt_bias, cu_chunk_seqlens)
  bytes_written: nbytes(dA_cumsum, dt_out)
cases:
  - {id: nemotron_h, batch: 3, longest: 300, heads: 128, dtype: bfloat16, chunk_size: 128, resumed: true, pad: 64}
  - {id: single_tokens, batch: 33, longest: 1, heads: 5, dtype: bfloat16, chunk_size: 16}
  - {id: long_sequence, batch: 1, longest: 1023, heads: 3, dtype: float16}
  - {id: clamped, batch: 4, longest: 255, heads: 24, dtype: float32, chunk_size: 64, limit: [0.004, 0.05]}
  - {id: large_steps, batch: 2, longest: 127, heads: 33, dtype: float32, chunk_size: 48, scale: 50, resumed: true}
  - {id: plain_steps, batch: 3, longest: 200, heads: 7, dtype: float32, chunk_size: 100, bias: false, softplus: false, scale: 1.0e-3}
  - {id: views_of_many_chunks, batch: 50, longest: 9, heads: 16, dtype: bfloat16, chunk_size: 128, resumed: true, as_views: true}
performance:
  - {id: nemotron_h_8b_prefill, batch: 8, longest: 4096, heads: 128, dtype: bfloat16, chunk_size: 128, resumed: true}
  - {id: mamba_codestral_7b_prefill, batch: 1, longest: 8192, heads: 128, dtype: bfloat16}
between: {}
ranges:
  batch: {min: 1, max: 5}
  longest: {min: 40, max: 700}
  heads: {min: 2, max: 80}
  chunk_size: [64, 128, 256]
  dtype: [bfloat16, float16, float32]
  resumed: [true, false]
  bias: [true, false]
  limit: [[0.0, .inf], [0.001, 0.1]]
  pad: [0, 24]

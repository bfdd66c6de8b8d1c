schema_version: 1
version: 2
title: Mamba-2 products of C and B within chunks
category: gemm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/mamba/ops/ssd_bmm.py
  kernel: _bmm_chunk_fwd_kernel
  launcher: _bmm_chunk_fwd
callers: [vllm/model_executor/layers/mamba/ops/ssd_combined.py:127]
semantics: |
  Chunk `c` holds the tokens from `start = cu_chunk_seqlens[c]` up to `cu_chunk_seqlens[c + 1]`. For each group `g`:

      output[c, g, i, j] = dot(a[start + i, g], b[start + j, g])

  It is zero where `i` or `j` lies after the chunk's last token.
inputs:
  a: "[tokens, groups, dstate], the model's C; a and b may be views of one projection"
  b: "[tokens, groups, dstate], the model's B"
  chunk_size: int
  cu_chunk_seqlens: "[chunks + 1] int32; each chunk has from 1 to chunk_size tokens"
  output_dtype: a torch dtype, or None for that of a
layouts:
  a: [0]
  b: [0]
  cu_chunk_seqlens: contiguous
outputs:
  output:
    about: every pair's product
    shape: len(cu_chunk_seqlens) - 1, a.shape[1], chunk_size, chunk_size
    dtype: output_dtype or a.dtype
    tolerance: reduction
    narrowest: tf32 if a.dtype == float32 else None
    # A chunk of one token has one product, which may be near zero.
    row_axes: 4
host_readable: [cu_chunk_seqlens]
notes:
  - >-
    Upstream's `causal` is left out, since serving never sets it. It skips tiles above the diagonal, although its
    description says that those below are skipped.
work:
  cube_flops: 2 * groups * dstate * cu_chunk_seqlens.diff().square().sum()
  cube_dtype: a.dtype
  bytes_read: nbytes(a, b, cu_chunk_seqlens)
  bytes_written: nbytes(output)
cases:
  - {id: nemotron_h, batch: 2, longest: 255, groups: 8, dstate: 128, dtype: bfloat16, chunk_size: 128, resumed: true}
  - {id: single_tokens, batch: 5, longest: 1, groups: 2, dstate: 64, dtype: bfloat16, chunk_size: 32}
  - {id: long_sequence, batch: 1, longest: 1023, groups: 1, dstate: 256, dtype: float16}
  - {id: odd_sizes, batch: 4, longest: 127, groups: 3, dstate: 72, dtype: float16, chunk_size: 48, resumed: true, scale: 200}
  - {id: narrow_output, batch: 3, longest: 200, groups: 2, dstate: 16, dtype: bfloat16, chunk_size: 160, output_dtype: null}
  - {id: tiny_float32, batch: 2, longest: 300, groups: 2, dstate: 40, dtype: float32, chunk_size: 100, scale: 1.0e-4}
  - {id: views, batch: 7, longest: 40, groups: 8, dstate: 128, dtype: bfloat16, chunk_size: 128, resumed: true, as_views: true}
performance:
  - {id: nemotron_h_8b_prefill, batch: 4, longest: 4096, groups: 8, dstate: 128, dtype: bfloat16, chunk_size: 128, resumed: true}
  - {id: mamba_codestral_7b_prefill, batch: 1, longest: 8192, groups: 8, dstate: 128, dtype: bfloat16}
between: {}
ranges:
  batch: {min: 1, max: 3}
  longest: {min: 8, max: 400}
  groups: {min: 1, max: 3}
  dstate: [16, 64, 128]
  chunk_size: [64, 128, 256]
  dtype: [bfloat16, float16]
  resumed: [true, false]

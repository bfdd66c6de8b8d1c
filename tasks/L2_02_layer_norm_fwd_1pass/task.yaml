schema_version: 1
version: 2
title: Mamba-2's gated group normalisation
category: normalization
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/mamba/ops/layernorm_gated.py
  kernel: _layer_norm_fwd_1pass_kernel
  launcher: _layer_norm_fwd
callers: [vllm/model_executor/layers/mamba/ops/layernorm_gated.py:161, vllm/model_executor/layers/mamba/mamba_mixer2.py:149]
semantics: |
  Split each row into groups of `group_size` columns. For row `r` and group `g`, in fp32, with
  `gate = z * sigmoid(z)`, or 1 without `z`:

      u = x if norm_before_gate else x * gate
      m = 0 if is_rms_norm else mean(u)
      s = 1 / sqrt(mean((u - m) ** 2) + eps)
      y = (u - m) * s * weight + bias
      out = y * gate if norm_before_gate else y
      mean[g * rows + r], rstd[g * rows + r] = m, s
inputs:
  x: "[rows, hidden]"
  weight: "[hidden], in the dtype of x"
  bias: "[hidden], or None for zeros"
  eps: float, added to the variance
  z: "[rows, hidden], or None"
  group_size: int, or None for the whole row
  norm_before_gate: bool
  is_rms_norm: bool
layouts:
  x: [0]
  weight: contiguous
  bias: contiguous
  z: [0]
outputs:
  out: {about: the normalised and gated rows, shape: x.shape, dtype: x.dtype, tolerance: elementwise}
  mean:
    about: each group's mean, with all the rows of the first group first
    shape: x.numel() // (group_size or x.shape[1]),
    dtype: float32
    tolerance: elementwise
    when: not is_rms_norm
  rstd:
    about: each group's reciprocal deviation, in the same order
    shape: x.numel() // (group_size or x.shape[1]),
    dtype: float32
    tolerance: elementwise
preconditions:
  - "`group_size` divides `hidden`, and a group takes at most 64 KiB."
notes:
  - Upstream can also write into a buffer `out` that it is given. A port allocates it.
  - >-
    Upstream loads the gate's lanes past the end of a group without a fill value, and counts on their being finite
    when it gates before it takes the mean. A port should fill them.
  - Serving asks only for an RMS norm of one group, gated first and without a bias. The other options are those of the launcher.
work:
  vector_flops: (4 + 2 * (not is_rms_norm) + (bias is not None) + 5 * (z is not None)) * x.numel()
  bytes_read: nbytes(x, weight, bias, z)
  bytes_written: nbytes(out, mean, rstd)
cases:
  - {id: mamba2_mixer, rows: 33, hidden: 5120, dtype: bfloat16, norm_before_gate: false, pad: 5456}
  - {id: nemotron_h_decode, rows: 1, hidden: 8192, group_size: 1024, dtype: bfloat16, norm_before_gate: false}
  - {id: layer_norm_groups, rows: 127, hidden: 189, group_size: 63, dtype: float32, is_rms_norm: false, has_bias: true, pad: 22}
  - {id: gate_first, rows: 255, hidden: 200, group_size: 100, dtype: float32, is_rms_norm: false, norm_before_gate: false, pad: 16}
  - {id: large_values, rows: 7, hidden: 1023, dtype: float16, has_gate: false, has_bias: true, scale: 1000}
  - {id: tiny_values, rows: 1023, hidden: 96, dtype: bfloat16, scale: 2e-3, eps: 1e-6}
  - {id: views, rows: 5, hidden: 5120, dtype: bfloat16, norm_before_gate: false, as_views: true}
performance:
  - {id: mamba2_2_7b_prefill, rows: 4096, hidden: 5120, dtype: bfloat16, norm_before_gate: false, pad: 5456}
  - {id: bamba_9b_decode, rows: 256, hidden: 8192, dtype: bfloat16, norm_before_gate: false}
between: {}
ranges:
  rows: {min: 1, max: 100}
  width: [{hidden: 1536}, {hidden: 255}, {hidden: 4096, group_size: 512}, {hidden: 1920, group_size: 640}]
  dtype: [bfloat16, float16, float32]
  is_rms_norm: [true, false]
  norm_before_gate: [true, false]
  has_gate: [true, true, false]
  has_bias: [true, false]
  pad: [0, 48]
  scale: [3e-3, 1, 100]

schema_version: 1
version: 2
title: Gated group normalisation for linear attention
category: normalization
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/fla/ops/layernorm_guard.py
  kernel: layer_norm_fwd_kernel
  launcher: layer_norm_fwd
callers: [vllm/model_executor/layers/fla/ops/layernorm_guard.py:279, vllm/model_executor/models/qwen3_next.py:492]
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
  weight: "[hidden], in the dtype of the checkpoint, which may differ from that of x"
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
work:
  vector_flops: (4 + 2 * (not is_rms_norm) + (bias is not None) + 5 * (z is not None)) * x.numel()
  bytes_read: nbytes(x, weight, bias, z)
  bytes_written: nbytes(out, mean, rstd)
cases:
  - {id: qwen3_next_heads, rows: 1023, hidden: 128, dtype: bfloat16, eps: 1e-6}
  - {id: one_row, rows: 1, hidden: 4096, dtype: bfloat16, norm_before_gate: false}
  - {id: layer_norm_groups, rows: 555, hidden: 189, group_size: 63, dtype: float32, is_rms_norm: false, has_bias: true, pad: 22}
  - {id: gate_first, rows: 255, hidden: 200, group_size: 100, dtype: float32, is_rms_norm: false, norm_before_gate: false, pad: 16}
  - {id: large_values, rows: 7, hidden: 1023, dtype: float16, has_gate: false, has_bias: true, scale: 1000}
  - {id: tiny_values, rows: 127, hidden: 384, group_size: 96, dtype: bfloat16, scale: 2e-3}
  - {id: checkpoint_dtype, rows: 96, hidden: 128, dtype: float16, weight_dtype: bfloat16, eps: 1e-6}
  - {id: views, rows: 96, hidden: 128, dtype: bfloat16, eps: 1e-6, as_views: true}
performance:
  - {id: qwen3_next_prefill, rows: 131072, hidden: 128, dtype: bfloat16, eps: 1e-6}
  - {id: qwen3_next_decode, rows: 8192, hidden: 128, dtype: bfloat16, eps: 1e-6}
between: {}
ranges:
  rows: {min: 1, max: 700}
  width: [{hidden: 128}, {hidden: 255}, {hidden: 512, group_size: 128}, {hidden: 240, group_size: 80}]
  dtype: [bfloat16, float16, float32]
  is_rms_norm: [true, false]
  norm_before_gate: [true, false]
  has_gate: [true, true, false]
  has_bias: [true, false]
  pad: [0, 48]
  scale: [3e-3, 1, 100]
  weight_dtype: [null, null, bfloat16, float32]

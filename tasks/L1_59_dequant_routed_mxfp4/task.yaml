schema_version: 1
title: Dequantise the MXFP4 experts that a batch uses
category: quantization
upstream:
  package: vllm
  version: 0.36.0
  path: vllm/model_executor/layers/fused_moe/experts/ocp_mx_routed_dequant.py
  kernel: _dequant_routed_mxfp4_kernel
  launcher: dequant_routed_mxfp4
callers: [vllm/model_executor/layers/fused_moe/experts/ocp_mx_emulation_moe.py:234]
semantics: |
  A weight is a code of four bits, and 32 neighbours in a row share a scale. For each slot `s` whose expert
  `e = used[s]` is not negative:

      code = (w[e, r, c // 2] >> 4 * (c % 2)) & 15              # the low half of a byte comes first
      value = [0, 0.5, 1, 1.5, 2, 3, 4, 6][code & 7], negated when code >= 8
      output[s, r, c] = value * 2 ** (scale[e, r, c // 32] - 127)

  Every such product is exact in bf16. The other slots of `output` are unspecified.
inputs:
  w: "[experts, rows, cols // 2] uint8, where cols is a multiple of 32"
  scale: "[experts, rows, cols // 32] uint8"
  used: "[slots] int32: distinct experts in rising order, and then -1 for each unused slot. All may be -1."
layouts:
  w: [0]
  scale: [0]
  used: contiguous
pool:
  caches: [w, scale]
  indices: {used: 1}
outputs:
  output: {about: the weights of each slot's expert, shape: "len(used), w.shape[1], 2 * w.shape[2]", dtype: bfloat16, tolerance: exact}
preconditions:
  - A scale byte is from 2 to 252, so that no weight is subnormal or infinite. The exception is padding, where a scale and all its codes are 0.
  - "`scale` spans fewer than 2^31 elements, but `w` may span more."
notes:
  - In serving, `output` can have more than 2^31 elements. No case is that large, but use 64-bit offsets for it too.
  - The engine takes this path only on AMD GPUs, where it emulates MXFP4 with bf16 products.
work:
  vector_flops: distinct(used) * rows * cols
  bytes_read: nbytes(used) + distinct(used) * nbytes(w[0], scale[0])
  bytes_written: distinct(used) * nbytes(output[0])
cases:
  - {id: gpt_oss_rows, experts: 8, slots: 4, routed: 3, rows: 144, cols: 2880}
  - {id: two_groups, experts: 1, slots: 1, routed: 1, rows: 2, cols: 32}
  - {id: many_slots, experts: 128, slots: 101, routed: 70, rows: 7, cols: 96}
  - {id: every_slot_used, experts: 64, slots: 64, routed: 64, rows: 16, cols: 512}
  - {id: every_scale, experts: 5, slots: 5, routed: 2, rows: 127, cols: 224, exponents: [-125, 125]}
  - {id: padded_rows, experts: 9, slots: 8, routed: 5, rows: 33, cols: 256, padding: 5}
  - {id: views, experts: 9, slots: 8, routed: 5, rows: 33, cols: 288, as_views: true}
  - {id: far_experts, experts: 6, slots: 4, routed: 3, rows: 32, cols: 512, far: true}
performance:
  - {id: gpt_oss_20b_gate_up_one_token, experts: 8, slots: 4, routed: 4, rows: 5760, cols: 2880}
  - {id: deepseek_tp8_down_decode, experts: 64, slots: 32, routed: 28, rows: 7168, cols: 256}
between: {}
ranges:
  routing:
    - {experts: 4, slots: 4, routed: 1}
    - {experts: 16, slots: 8, routed: 8}
    - {experts: 48, slots: 40, routed: 33}
    - {experts: 64, slots: 64, routed: 9}
  rows: {min: 4, max: 96}
  cols: {min: 32, max: 512, step: 32}
  exponents: [[-12, 0], [-125, 125]]
  padding: {min: 0, max: 2}

schema_version: 1
version: 2
title: Gated activation of the rows of this rank's experts
category: elementwise
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/moe/moe_runner/triton_utils/fused_moe_triton_kernels.py
  kernel: act_and_mul_kernel
  launcher: act_and_mul_triton
callers: [sglang/srt/layers/moe/moe_runner/triton_utils/fused_moe.py:582]
semantics: |
  Row `r` belongs to the expert `expert_ids[r // block_size_m]` when `down_moe_use_tma`, and otherwise to
  `topk_ids.flatten()[r]`. If that is -1 the expert is on another rank, and `down_input[r]` keeps its values.
  For every other row:

      gate, up = gateup_output[r, :hidden], gateup_output[r, hidden:]
      gate, up = min(gate, swiglu_limit), clamp(up, -swiglu_limit, swiglu_limit)    # only with a limit
      down_input[r] = act(gate) * up

      silu: act(x) = x * sigmoid(x)
      gelu: act(x) = 0.5 * x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x ** 3)))
inputs:
  gateup_output: "[rows, 2 * hidden]"
  down_input: "[rows, hidden], in the dtype of gateup_output"
  topk_ids: "[tokens, topk] int32 with tokens * topk = rows. When down_moe_use_tma it is unused, and may be None or have fewer entries."
  expert_ids: "[ceil(rows / block_size_m)] int32. Without down_moe_use_tma it is unused, and may be None or have any length."
  block_size_m: int, a power of two from 16 to 256. Without down_moe_use_tma it is unused, and may be None.
  down_moe_use_tma: bool, whether the rows are sorted by expert and padded to whole blocks
  activation: '"silu" or "gelu"'
  swiglu_limit: a positive float, or None
layouts:
  gateup_output: contiguous
  down_input: contiguous
  topk_ids: contiguous
  expert_ids: contiguous
outputs:
  down_input: {about: the gated values in the rows of this rank's experts, tolerance: elementwise}
preconditions:
  - "`gateup_output` has fewer than 2 ** 31 elements, since upstream's offsets are int32."
notes:
  - '`block_size_m` is upstream''s `config["BLOCK_SIZE_M"]`, the only entry that it reads.'
  - Upstream rounds the activated gate to the input's dtype before it multiplies. A port need not.
  - Serving calls it only for "silu" in a model that clamps, and passes both tables whichever is used.
work:
  vector_flops: 5 * hidden * active_rows(inputs).sum()
  bytes_read: nbytes(gateup_output[0]) * active_rows(inputs).sum() + nbytes(expert_ids if down_moe_use_tma else topk_ids)
  bytes_written: nbytes(down_input[0]) * active_rows(inputs).sum()
cases:
  - {id: deepseek_experts, tokens: 9, topk: 8, hidden: 2048, dtype: bfloat16}
  - {id: one_row, tokens: 1, topk: 1, hidden: 1536, dtype: bfloat16, local: 16}
  - {id: sorted_blocks, tokens: 31, topk: 4, hidden: 513, dtype: bfloat16, block_size_m: 16}
  - {id: gelu, tokens: 127, topk: 2, hidden: 255, dtype: float32, activation: gelu}
  - {id: clamped, tokens: 17, topk: 6, hidden: 1023, dtype: bfloat16, swiglu_limit: 10.0, scale: 8}
  - {id: large_values, tokens: 15, topk: 2, hidden: 704, dtype: float16, activation: gelu, scale: 30}
  - {id: tiny_values, tokens: 255, topk: 1, hidden: 127, dtype: bfloat16, scale: 1e-3}
  - {id: both_tables, tokens: 9, topk: 6, hidden: 2048, dtype: bfloat16, swiglu_limit: 10.0, scale: 8, both_tables: true}
  - {id: both_tables_sorted, tokens: 40, topk: 2, hidden: 256, dtype: bfloat16, experts: 4, local: 2, block_size_m: 128, swiglu_limit: 10.0, scale: 8, both_tables: true}
performance:
  - {id: deepseek_v3_ep8_prefill, tokens: 4096, topk: 8, hidden: 2048, dtype: bfloat16, experts: 256, local: 32}
  - {id: qwen3_235b_sorted_prefill, tokens: 2048, topk: 8, hidden: 1536, dtype: bfloat16, experts: 128, local: 128, block_size_m: 64}
between: {}
ranges:
  tokens: {min: 1, max: 32}
  topk: [2, 6, 8]
  hidden: {min: 64, max: 1600}
  dtype: [bfloat16, float16, float32]
  local: [4, 8, 16]
  block_size_m: [null, null, 16, 64]
  activation: [silu, gelu]
  swiglu_limit: [null, 7.0]
  scale: [0.1, 2, 6]
  both_tables: [true, false]

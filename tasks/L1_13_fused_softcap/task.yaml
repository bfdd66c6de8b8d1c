schema_version: 1
version: 2
title: Soft cap on the logits
category: elementwise
upstream:
  package: sglang
  version: 0.5.12
  path: sglang/srt/layers/logits_processor.py
  kernel: fused_softcap_kernel
  launcher: fused_softcap
callers: [sglang/srt/layers/logits_processor.py:879]
semantics: |
  Squeeze every logit smoothly into (-cap, cap), in place, with `cap = final_logit_softcapping`:

      full_logits = cap * tanh(full_logits / cap)

  Compute in fp32. A logit may be thousands of times the cap, where a tanh made of exponentials can overflow.
inputs:
  full_logits: "[rows, vocab]"
  final_logit_softcapping: float, positive
layouts:
  full_logits: [0]
outputs:
  full_logits: {about: the capped logits, tolerance: elementwise}
notes:
  - Serving converts the logits to fp32 first. The gap between rows belongs to the caller and keeps its values.
  - For the log-probabilities of a long prompt, serving can pass more than 2^31 logits. No case is that large, but use 64-bit row offsets.
metamorphic:
  - {permute: {full_logits: 1}}
work:
  vector_flops: 3 * full_logits.numel()
  bytes_read: nbytes(full_logits)
  bytes_written: nbytes(full_logits)
cases:
  - {id: gemma2_decode, rows: 2, vocab: 256000, dtype: float32}
  - {id: half_precision, rows: 17, vocab: 4096, dtype: bfloat16, cap: 50.0}
  - {id: one_logit, rows: 1, vocab: 1, dtype: float32}
  - {id: narrow, rows: 255, vocab: 127, dtype: float16}
  - {id: padded_rows, rows: 127, vocab: 1023, dtype: float32, pad: 65}
  - {id: large_values, rows: 7, vocab: 2049, dtype: float32, scale: 3e4, pad: 7}
  - {id: tiny_values, rows: 7, vocab: 1025, dtype: bfloat16, scale: 0.01}
  - {id: views, rows: 53, vocab: 4096, dtype: float32, as_views: true}
performance:
  - {id: gemma2_9b_decode, rows: 64, vocab: 256000, dtype: float32}
  - {id: gemma2_27b_decode, rows: 256, vocab: 256000, dtype: float32}
between: {}
ranges:
  rows: {min: 1, max: 32}
  vocab: {min: 1, max: 16384}
  dtype: [float32, bfloat16, float16]
  cap: [15.0, 30.0, 50.0]
  scale: [1, 20, 300]
  pad: [0, 3, 64]

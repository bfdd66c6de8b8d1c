schema_version: 1
version: 2
title: Apply a grammar bitmask to the logits
category: sampling
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/worker/gpu/structured_outputs.py
  kernel: _apply_grammar_bitmask_kernel
  launcher: StructuredOutputsWorker.apply_grammar_bitmask
callers: [vllm/v1/worker/gpu/model_runner.py:622]
semantics: |
  Each mask has a bit for every token, set where the grammar allows it. For mask `m` and token `v`, in place:

      if (bitmask[m, v // 32] >> (v % 32)) & 1 == 0:
          logits[logits_indices[m], v] = -inf

  Allowed tokens, and rows that no mask names, keep their values.
inputs:
  logits: "[rows, vocab]"
  logits_indices: "[masks] int32, the distinct row that each mask applies to"
  bitmask: "[masks, ceil(vocab / 32)] int32; the bits past vocab mean nothing"
layouts:
  logits: [0]
  logits_indices: contiguous
  bitmask: contiguous
outputs:
  logits: {about: the masked logits, tolerance: exact}
notes:
  - Upstream's launcher first works out `logits_indices` from request ids on the host. The task starts after that.
work:
  bytes_read: nbytes(logits_indices, bitmask)
  bytes_written: logits.itemsize * unpacked(~bitmask, vocab).count_nonzero()
cases:
  - {id: llama_vocab, rows: 4, masks: 3, vocab: 128256, dtype: bfloat16}
  - {id: one_row, rows: 1, masks: 1, vocab: 8192, dtype: bfloat16}
  - {id: narrow, rows: 255, masks: 255, vocab: 127, dtype: float16, halvings: 1}
  - {id: padded_rows, rows: 127, masks: 40, vocab: 1023, dtype: float32, pad: 65, scale: 1e4}
  - {id: odd_vocab, rows: 9, masks: 9, vocab: 16385, dtype: float32, halvings: 8, scale: 1e-3}
  - {id: all_or_nothing, rows: 7, masks: 4, vocab: 33, dtype: bfloat16, halvings: 0}
  - {id: gpt2_padded_vocab, rows: 8, masks: 5, vocab: 50257, dtype: bfloat16, as_views: true}
performance:
  - {id: llama3_8b_json, rows: 256, masks: 256, vocab: 128256, dtype: bfloat16}
  - {id: qwen3_32b_tools, rows: 128, masks: 48, vocab: 151936, dtype: bfloat16, halvings: 6}
between: {}
ranges:
  rows: {min: 16, max: 32}
  masks: {min: 1, max: 16}
  vocab: {min: 32, max: 20000}
  dtype: [bfloat16, float16, float32]
  halvings: {min: 1, max: 6}
  pad: [0, 3, 64]

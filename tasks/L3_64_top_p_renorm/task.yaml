schema_version: 1
title: Top-p filtering and renormalisation
category: sampling
upstream:
  package: sglang
  version: 1.0.1
  path: sglang/kernels/ops/sampling/renorm_triton.py
  kernel: _top_p_pass_kernel
  launcher: top_p_renorm_probs_triton
callers: [sglang/srt/layers/sampling_renorm.py:104]
semantics: |
  Drop the least likely tokens of each row `b` while their total stays below `1 - top_p[b]`, and scale the rest to
  a sum of 1:

      pivot = the smallest x in probs[b] with sum(probs[b, v] for each v with probs[b, v] <= x) >= 1 - top_p[b]
      kept = probs[b] where probs[b] >= pivot, and 0 elsewhere
      output[b] = kept / sum(kept)

  So all tokens that tie with the pivot stay, and a `top_p` of 1 drops nothing.
inputs:
  probs: "[batch, vocab] float32 in [0, 1], each row with a sum of 1 but for rounding; may hold many zeros and equal values"
  top_p: "[batch] float32, in (0, 1]"
layouts:
  probs: contiguous
  top_p: contiguous
outputs:
  output: {about: the new probabilities, shape: probs.shape, dtype: float32, tolerance: elementwise}
preconditions:
  - >-
    Unless it is 0, `1 - top_p` lies at least 5e-5 from each sum in the pivot's formula, so fp32 rounding decides nothing.
    That includes the sum of the whole row: where rounding leaves it below `1 - top_p`, upstream returns only zeros.
  - "`probs` has fewer than 2^31 elements, and none is -0."
notes:
  - >-
    Upstream does not sort. It launches the kernel 11 times: ten passes narrow down the bits of the pivot, and the last
    writes the result. A port may find the pivot in any way.
  - The engine uses this kernel on AMD GPUs, and native code elsewhere. The launcher also takes one `top_p` for all rows, which is left out.
work:
  vector_flops: 3 * batch * vocab
  bytes_read: nbytes(probs, top_p)
  bytes_written: nbytes(output)
cases:
  - {id: qwen3_vocab, batch: 3, vocab: 151936, ps: [0.95, 0.8, 0.5]}
  - {id: gpt_oss_vocab, batch: 2, vocab: 201088, ps: [0.9, 1], scale: 3}
  - {id: one_request, batch: 1, vocab: 4096, ps: [0.9]}
  - {id: every_mix, batch: 53, vocab: 8193}
  - {id: many_ties, batch: 15, vocab: 12287, scale: 1.5, step: 0.25}
  - {id: after_top_k, batch: 15, vocab: 10007, top_k: 20, scale: 1}
  - {id: nearly_certain, batch: 15, vocab: 12001, scale: 100}
  - {id: flat_rows, batch: 7, vocab: 8195, scale: 0.3, ps: [0.001, 0.05, 0.3]}
performance:
  - {id: llama3_8b_eagle_verify, batch: 128, vocab: 128256, ps: [0.9]}
  - {id: qwen3_32b_decode, batch: 64, vocab: 151936, ps: [0.95, 0.8]}
between: {}
ranges:
  batch: {min: 2, max: 15}
  vocab: {min: 1000, max: 16384}
  scale: [2, 4, 8]
  step: [0, 0.125]
  top_k: [null, null, 50]
metamorphic:
  - {permute: {probs: 0, top_p: 0, output: 0}}

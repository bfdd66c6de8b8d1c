schema_version: 1
title: Hyper-connection weights by Sinkhorn's iteration
category: normalization
upstream:
  package: sglang
  version: 1.0.1
  path: sglang/kernels/ops/layernorm/mhc.py
  kernel: _hc_split_sinkhorn_triton_kernel
  launcher: _hc_split_sinkhorn_triton
callers: [sglang/kernels/ops/layernorm/mhc.py:458]
semantics: |
  DeepSeek V4 keeps `n = hc_mult` residual streams. Each token has weights to read them, to write them and to mix them.
  With `m` its row of `mixes`, in fp32:

      pre = sigmoid(m[:n] * hc_scale[0] + hc_base[:n]) + eps
      post = 2 * sigmoid(m[n : 2 * n] * hc_scale[1] + hc_base[n : 2 * n])
      logits = (m[2 * n :] * hc_scale[2] + hc_base[2 * n :]).reshape(n, n)

      comb = softmax(logits, axis=1) + eps
      comb[i, j] /= sum(comb[:, j]) + eps
      repeat sinkhorn_iters - 1 times:
          comb[i, j] /= sum(comb[i, :]) + eps
          comb[i, j] /= sum(comb[:, j]) + eps

  Each division updates the whole matrix at once. The iteration need not have converged when it stops.
inputs:
  mixes: "[tokens, 1, (2 + n) * n] float32, with at least one token"
  hc_scale: "[3] float32"
  hc_base: "[(2 + n) * n] float32"
  hc_mult: int, from 2 to 8
  sinkhorn_iters: int, from 1 to 20
  eps: float, above 0
layouts:
  mixes: contiguous
  hc_scale: contiguous
  hc_base: contiguous
outputs:
  pre: {about: the weights that read the streams, shape: "*mixes.shape[:2], hc_mult", dtype: float32, tolerance: elementwise}
  post: {about: the weights that write them, shape: "*mixes.shape[:2], hc_mult", dtype: float32, tolerance: elementwise}
  comb: {about: the matrix that mixes them, shape: "*mixes.shape[:2], hc_mult, hc_mult", dtype: float32, tolerance: elementwise}
notes:
  - Serving calls this kernel on AMD's gfx1250. Other GPUs run the same function in TileLang or native code.
metamorphic:
  - {permute: {mixes: 0, pre: 0, post: 0, comb: 0}}
work:
  vector_flops: tokens * hc_mult * (8 + (4 * hc_mult - 2) * sinkhorn_iters)
  bytes_read: nbytes(mixes, hc_scale, hc_base)
  bytes_written: nbytes(pre, post, comb)
cases:
  - {id: deepseek_v4, tokens: 257}
  - {id: one_token, tokens: 1}
  - {id: slow_to_converge, tokens: 1023, scale: 6}
  - {id: past_exp_range, tokens: 127, scale: 50}
  - {id: large_eps, tokens: 65, sinkhorn_iters: 2, eps: 0.05}
  - {id: one_iteration, tokens: 33, hc_mult: 8, sinkhorn_iters: 1, eps: 0.01}
  - {id: three_streams, tokens: 255, hc_mult: 3, sinkhorn_iters: 3, scale: 12}
performance:
  - {id: deepseek_v4_long_prefill, tokens: 32768}
  - {id: deepseek_v4_prefill, tokens: 8192}
between: {}
ranges:
  tokens: {min: 1, max: 1000}
  iteration: [{hc_mult: 4, sinkhorn_iters: 20}, {hc_mult: 4, sinkhorn_iters: 5}, {hc_mult: 2, sinkhorn_iters: 3}]
  scale: [0.3, 2, 6]

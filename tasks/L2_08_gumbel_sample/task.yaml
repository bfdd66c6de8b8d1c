schema_version: 1
version: 2
title: Gumbel-max sampling
category: sampling
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/v1/worker/gpu/sample/gumbel.py
  kernel: _gumbel_sample_kernel
  launcher: gumbel_sample
callers:
  - vllm/v1/worker/gpu/sample/sampler.py:80
  - vllm/v1/worker/gpu/spec_decode/eagle.py:154
  - vllm/v1/worker/gpu/spec_decode/eagle.py:256
semantics: |
  Draw one token for each row `b` by adding Gumbel noise to its logits and taking the largest. With
  `r = idx_mapping[b]`, a row whose `temperature[r]` is 0 is greedy: `output[b] = argmax(logits[b])`, and the
  lowest token wins a tie. For any other row, and each token `v`:

      key = philox(seed[r], pos[b])                 # 32 bits, so as a key its high word is 0
      x = philox(key, v)                            # read as a signed int32
      u = float32(x if x >= 0 else -x - 1) * float32(4.6566127342e-10)
      noise = -log(-log(u + 1e-20) + 1e-20)
      score[v] = logits[b, v] / temperature[r] + noise      # no division unless apply_temperature
      output[b] = argmax(score)

  `philox(key, counter)` is the first word of Philox4x32-10. All words are unsigned 32-bit and wrap, and `hi`
  and `lo` are the halves of a 64-bit value:

      k0, k1 = lo(key), hi(key)                     # a negative seed in two's complement
      c0, c1, c2, c3 = counter, 0, 0, 0
      repeat 10 times:
          a, b = 0xD2511F53 * c0, 0xCD9E8D57 * c2   # 64-bit products
          c0, c1, c2, c3 = hi(b) ^ c1 ^ k0, lo(b), hi(a) ^ c3 ^ k1, lo(a)
          k0, k1 = k0 + 0x9E3779B9, k1 + 0xBB67AE85
      return c0

  With int32 counters, `tl.randint(key, counter)` is `philox`, and `tl.rand(key, v)` is `u`.
inputs:
  logits: "[batch, vocab]; may hold -inf"
  idx_mapping: "[batch] int32, each row's request slot; a request with draft tokens has several rows"
  temperature: "[max_requests] float32, not negative"
  seed: "[max_requests] int64, any value"
  pos: "[batch] int64, the position of the row's token in its sequence"
  apply_temperature: bool
layouts:
  logits: [0]
  idx_mapping: contiguous
  temperature: contiguous
  seed: contiguous
  pos: contiguous
outputs:
  output: {about: the sampled tokens, shape: "logits.shape[:1]", dtype: int64, tolerance: exact}
finishing_ops: [argmax, gather]
preconditions:
  - "`0 <= pos < 2 ** 31`, and every row has a finite logit."
notes:
  - >-
    Upstream takes the two logarithms in fp64, which the 910B lacks; fp32 is enough. Each score is given a slack of
    `1e-4 + 1e-6 * abs(score) + 2 ** -22 / -log(u)`, and a row is not compared if its winner could change within
    that. Greedy rows are always compared.
  - >-
    Cast `pos` to int32 before `tl.randint`. Given an int64 counter, Triton 3.2 switches to the 64-bit Philox,
    which is another stream.
  - Upstream's kernel finds the best token of each block, and its launcher picks among those with argmax and gather.
metamorphic:
  - {permute: {logits: 0, idx_mapping: 0, pos: 0, output: 0}}
work:
  # Sixty of these make the first word of Philox.
  vector_flops: 68 * vocab * (temperature[idx_mapping] != 0).sum()
  bytes_read: nbytes(logits, idx_mapping) + 4 * batch + 16 * (temperature[idx_mapping] != 0).sum()
  bytes_written: nbytes(output)
cases:
  - {id: llama_vocab, batch: 3, max_requests: 8, vocab: 128256, dtype: float32, apply_temperature: false}
  - {id: eagle_draft, batch: 33, max_requests: 64, vocab: 4099, dtype: bfloat16}
  - {id: one_request, batch: 1, max_requests: 4, vocab: 2048, dtype: float32}
  - {id: narrow, batch: 255, max_requests: 255, vocab: 127, dtype: float16, max_pos: 2147483648}
  - {id: banned_tokens, batch: 31, max_requests: 40, vocab: 2500, dtype: float32, banned: true, pad: 60}
  - {id: large_negative, batch: 127, max_requests: 128, vocab: 255, dtype: float32, shift: -300, apply_temperature: false}
  - {id: noise_alone, batch: 63, max_requests: 64, vocab: 1023, dtype: bfloat16, scale: 1e-3, max_pos: 2}
  - {id: greedy_ties, batch: 31, max_requests: 32, vocab: 3073, dtype: bfloat16, shift: 600, temperatures: [0]}
  - {id: uniform_of_zero, batch: 10, max_requests: 16, vocab: 1024, dtype: float32, zero_draw: true}
  - {id: draft_rows, batch: 30, max_requests: 8, drafts: 3, vocab: 2048, dtype: float32, apply_temperature: false}
  - {id: long_banned_run, batch: 3, max_requests: 8, vocab: 128256, dtype: float32, apply_temperature: false, banned: true}
  - {id: coldest_views, batch: 33, max_requests: 64, vocab: 4099, dtype: bfloat16, temperatures: [0.01, 0.7], as_views: true}
performance:
  - {id: llama3_8b_decode, batch: 256, max_requests: 1024, vocab: 128256, dtype: float32, apply_temperature: false, temperatures: [0.6, 1]}
  - {id: qwen3_eagle_draft, batch: 64, max_requests: 256, vocab: 151936, dtype: bfloat16}
between: {}
ranges:
  batch: {min: 5, max: 32}
  max_requests: {min: 32, max: 128}
  vocab: {min: 127, max: 8192}
  dtype: [float32, bfloat16, float16]
  apply_temperature: [true, false]
  max_pos: [4096, 2147483648]
  scale: [0.1, 2, 5]
  pad: [0, 64]
  banned: [false, true]
  drafts: [0, 3]

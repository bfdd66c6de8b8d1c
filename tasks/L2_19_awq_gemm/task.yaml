schema_version: 1
version: 2
title: Matrix product with AWQ weights
category: gemm
upstream:
  package: vllm
  version: 0.14.0
  path: vllm/model_executor/layers/quantization/awq_triton.py
  kernel: awq_gemm_kernel
  launcher: awq_gemm_triton
callers: [vllm/_custom_ops.py:508]
semantics: |
  An int32 packs eight four-bit codes of neighbouring columns, in AWQ's order. With `group_size = k // groups`:

      nibble = [0, 4, 1, 5, 2, 6, 3, 7]
      code(words, i, j) = (words[i, j // 8] >> 4 * nibble[j % 8]) & 15
      g = i // group_size
      weight[i, j] = (code(qweight, i, j) - code(qzeros, g, j)) * scales[g, j]
      output = input @ weight
inputs:
  input: "[m, k] float16"
  qweight: "[k, n // 8] int32"
  scales: "[groups, n] float16"
  qzeros: "[groups, n // 8] int32"
  split_k_iters: int, a power of two up to 32; how many partial sums upstream splits k into, which a port may ignore
layouts:
  input: contiguous
  qweight: contiguous
  scales: contiguous
  qzeros: contiguous
outputs:
  output:
    about: the product
    shape: input.shape[0], scales.shape[1]
    dtype: float16
    tolerance: chained
finishing_ops: [sum]
preconditions:
  - "`n` is a multiple of 8. `group_size` is 32, 64 or 128 and divides `k`, or else it is `k`."
notes:
  - Upstream rounds the weight to float16, accumulates in float16, and adds the partial sums on the host. A port may keep fp32.
  - Upstream's error grows with `k / split_k_iters`, which is at most 512 in the correctness cases.
  - The work counts the output once, without the partial sums.
  - vLLM serves AWQ in float16 alone, and other dtypes are left out.
  - Serving runs it when `VLLM_USE_TRITON_AWQ` is set, for fewer than 256 tokens, and always with 8 partial sums.
work:
  cube_flops: 2 * m * n * k
  cube_dtype: float16
  vector_flops: n * k
  bytes_read: nbytes(input, qweight, scales, qzeros)
  bytes_written: nbytes(output)
cases:
  - {id: qwen_kv_projection, m: 7, n: 512, k: 3584}
  - {id: uneven_split, m: 1, n: 1016, k: 416, group_size: 32}
  - {id: two_halves, m: 33, n: 136, k: 1023, group_size: null, split_k_iters: 2}
  - {id: many_rows, m: 255, n: 264, k: 192, group_size: 64, split_k_iters: 1}
  - {id: large_values, m: 127, n: 72, k: 127, group_size: null, split_k_iters: 1, scale: 2e3}
  - {id: tiny_values, m: 3, n: 96, k: 1024, split_k_iters: 4, scale: 1e-3}
performance:
  - {id: llama3_8b_gate_up_decode, m: 16, n: 28672, k: 4096}
  - {id: qwen2_7b_qkv_decode, m: 128, n: 4608, k: 3584}
between: {}
ranges:
  n: {min: 64, max: 520, step: 8}
  rows_and_split:
    - {m: 1, k: 2048, split_k_iters: 8}
    - {m: 5, k: 2176, split_k_iters: 8}
    - {m: 19, k: 896, split_k_iters: 2}
    - {m: 70, k: 384, split_k_iters: 1}
    - {m: 161, k: 256, split_k_iters: 1}
  group_size: [32, 64, 128, null]

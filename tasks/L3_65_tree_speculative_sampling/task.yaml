schema_version: 1
title: Sampled verification of a draft tree
category: spec_decode
upstream:
  package: sglang
  version: 1.0.1
  path: sglang/kernels/ops/speculative/target_only_sampling.py
  kernel: tree_speculative_sampling_target_only_kernel
  launcher: tree_speculative_sampling_target_only_triton
callers: [sglang/srt/speculative/eagle_utils.py:1133, sglang/srt/speculative/dflash_utils.py:1203]
semantics: |
  Each request `b` has a tree of draft tokens, whose root is node 0. The children of node `n` are, in order,
  `c = retrive_next_token[b, n]`, then `retrive_next_sibling[b, c]`, and so on until -1. First walk down the
  tree, in place:

      node, count = 0, 0
      accept_index[b, 0] = retrive_index[b, 0]
      while count < slots - 1:
          total = 0
          for each child of node:
              token = candidates[b, child]
              p = target_probs[b, node, token]
              total += p
              if p > 0 and (uniform_samples[b, node] < total / threshold_acc or p >= threshold_single):
                  accept this child, and try no more of them
              else:
                  draft_probs[b, node, token] = p
          if no child was accepted:
              break
          predicts[retrive_index[b, node]] = token
          node, count = child, count + 1
          accept_index[b, count] = retrive_index[b, node]
      accept_token_num[b] = count

  Then draw the token that follows the last node. The writes above have ruled out its rejected children:

      rest = target_probs[b, node] if count == slots - 1 else max(target_probs[b, node] - draft_probs[b, node], 0)
      u = uniform_samples_for_final_sampling[b] * sum(rest)
      predicts[retrive_index[b, node]] = the lowest v with rest[v] > 0 and sum(rest[: v + 1]) > u

  If rounding leaves no such `v`, take the highest with `rest[v] > 0`. If `rest` is all 0, take `vocab - 1`.
  Everything else in `predicts`, `accept_index` and `draft_probs` keeps its value.
inputs:
  predicts: "[batch * nodes] int32"
  accept_index: "[batch, slots] int32"
  accept_token_num: "[batch] int32"
  candidates: "[batch, nodes] int64, each node's token; siblings may have the same one"
  retrive_index: "[batch, nodes] int64, equal to b * nodes + n"
  retrive_next_token: "[batch, nodes] int64, each node's first child, or -1"
  retrive_next_sibling: "[batch, nodes] int64, or -1 for a last child and for the root"
  uniform_samples: "[batch, nodes] float32, in [0, 1)"
  uniform_samples_for_final_sampling: "[batch] float32, in [0, 1)"
  target_probs: "[batch, nodes, vocab] float32, the target model's distribution after each node; many may be 0"
  draft_probs: shaped like target_probs, float32, not negative
  threshold_single: float, in [0, 1]
  threshold_acc: float, in (0, 1]
layouts:
  predicts: contiguous
  accept_index: contiguous
  accept_token_num: contiguous
  candidates: contiguous
  retrive_index: contiguous
  retrive_next_token: contiguous
  retrive_next_sibling: contiguous
  uniform_samples: contiguous
  uniform_samples_for_final_sampling: contiguous
  target_probs: contiguous
  draft_probs: contiguous
outputs:
  predicts: {about: the token that follows each node of the accepted path, tolerance: exact}
  accept_index: {about: "the accepted path, from the root", tolerance: exact}
  accept_token_num: {about: how many drafts were accepted, tolerance: exact}
  draft_probs: {about: with the target's probability at each rejected draft, tolerance: exact}
preconditions:
  - A tree has at most 64 nodes. A child has a higher number than its parent and its earlier siblings.
  - >-
    Rounding decides nothing. A uniform number that is not 0 lies at least 1e-5 from each `total / threshold_acc`.
    And `u` lies about `1e-4 * sum(rest)` or more from each border between two tokens with `rest > 0`.
  - "`target_probs` has fewer than 2^31 elements."
notes:
  - The engine uses this kernel on AMD GPUs. Elsewhere it calls native code with the same arguments and results.
  - The engine passes zeros for `draft_probs`. Some cases do not.
  - The spelling `retrive` is upstream's.
work:
  vector_flops: 2 * batch * vocab
  bytes_read: >-
    sum(4 * vocab * (1 + (len(path) < slots)) + 32 * len(path) + 28 * len(rejected) for path, rejected in walks(inputs))
  bytes_written: sum(8 * len(path) + 4 * len(rejected) + 4 for path, rejected in walks(inputs))
cases:
  - {id: llama_vocab, batch: 3, nodes: 4, slots: 3, branches: 3, vocab: 128256}
  - {id: eagle3_tree, batch: 15, nodes: 32, slots: 6, branches: 8, vocab: 4099}
  - {id: mtp_chain, batch: 63, nodes: 4, slots: 4, branches: 1, vocab: 8193}
  - {id: few_tokens_left, batch: 31, nodes: 7, slots: 4, branches: 3, vocab: 12287, top_k: 3}
  - {id: lenient, batch: 127, nodes: 7, slots: 4, branches: 3, vocab: 127, top_k: 4, temperature: 1.0e+30, threshold_single: 0.25, deeper: 2}
  - {id: scaled_totals, batch: 255, nodes: 7, slots: 4, branches: 3, vocab: 127, threshold_single: 0.5, threshold_acc: 0.7}
  - {id: any_possible_draft, batch: 63, nodes: 7, slots: 4, branches: 3, vocab: 127, top_k: 2, threshold_single: 0}
  - {id: given_draft_probs, batch: 63, nodes: 5, slots: 3, branches: 2, vocab: 4099, drafted: true, deeper: 1}
  - {id: largest_uniform, batch: 63, nodes: 7, slots: 4, branches: 3, vocab: 127, top_k: 40, temperature: 10, last_token: true}
performance:
  - {id: deepseek_v3_mtp, batch: 48, nodes: 4, slots: 4, branches: 1, vocab: 129280}
  - {id: qwen3_eagle3, batch: 16, nodes: 8, slots: 4, branches: 4, vocab: 151936, top_k: 20}
between: {}
ranges:
  batch: {min: 1, max: 16}
  tree:
    - {nodes: 2, slots: 2, branches: 1}
    - {nodes: 6, slots: 6, branches: 1}
    - {nodes: 8, slots: 4, branches: 4}
    - {nodes: 16, slots: 5, branches: 4}
  vocab: {min: 127, max: 10000}
  top_k: [null, 1, 20]
  thresholds: [{threshold_single: 1, threshold_acc: 1}, {threshold_single: 0.5, threshold_acc: 0.9}]
  drafted: [false, false, true]

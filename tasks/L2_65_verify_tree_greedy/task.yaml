schema_version: 1
title: Greedy verification of a draft tree
category: spec_decode
upstream:
  package: sglang
  version: 1.0.1
  path: sglang/kernels/ops/speculative/spec_tree.py
  kernel: verify_tree_greedy_kernel_triton
  launcher: verify_tree_greedy_triton
callers: [sglang/kernels/ops/speculative/spec_tree.py:539]
semantics: |
  Each request `b` has a tree of draft tokens, whose root is node 0. The children of node `n` are, in order,
  `c = retrieve_next_token[b, n]`, then `retrieve_next_sibling[b, c]`, and so on until -1. Follow the target
  model's tokens down the tree, in place:

      node, count = 0, 0
      loop:
          accept_index[b, count] = retrieve_index[b, node]
          predicts[retrieve_index[b, node]] = target_predict[b, node]
          child = the first child of node with candidates[b, child] == target_predict[b, node]
          if there is none, or count == slots - 1:
              break
          node, count = child, count + 1
      accept_token_num[b] = count

  Everything else in `predicts` and `accept_index` keeps its value.
inputs:
  predicts: "[batch * nodes] int32"
  accept_index: "[batch, slots] int32"
  accept_token_num: "[batch] int32"
  candidates: "[batch, nodes] int64, each node's token; siblings may have the same one"
  retrieve_index: "[batch, nodes] int64, equal to b * nodes + n"
  retrieve_next_token: "[batch, nodes] int64, each node's first child, or -1"
  retrieve_next_sibling: "[batch, nodes] int64, or -1 for a last child and for the root"
  target_predict: "[batch, nodes] int64, the token that the target model puts after each node"
layouts:
  predicts: contiguous
  accept_index: contiguous
  accept_token_num: contiguous
  candidates: contiguous
  retrieve_index: contiguous
  retrieve_next_token: contiguous
  retrieve_next_sibling: contiguous
  target_predict: contiguous
outputs:
  predicts: {about: the token that follows each node of the accepted path, tolerance: exact}
  accept_index: {about: "the accepted path, from the root", tolerance: exact}
  accept_token_num: {about: how many drafts were accepted, tolerance: exact}
preconditions:
  - A tree has at most 64 nodes. A child has a higher number than its parent and its earlier siblings.
notes:
  - The engine uses this kernel on Intel GPUs. Elsewhere it calls native code with the same arguments and results.
work:
  bytes_read: sum(32 * len(path) + 24 * len(rejected) - 16 * (len(path) == slots) for path, rejected in walks(inputs))
  bytes_written: sum(8 * len(path) + 4 for path, _ in walks(inputs))
cases:
  - {id: eagle3_tree, batch: 33, nodes: 32, slots: 6, branches: 8}
  - {id: mtp_chain, batch: 255, nodes: 4, slots: 4, branches: 1}
  - {id: one_request, batch: 1, nodes: 8, slots: 4, branches: 4, agreement: 1}
  - {id: widest_tree, batch: 17, nodes: 64, slots: 9, branches: 10, agreement: 0.95}
  - {id: only_siblings, batch: 63, nodes: 7, slots: 2, branches: 6}
  - {id: repeated_tokens, batch: 63, nodes: 13, slots: 13, branches: 4, vocab: 3, agreement: 0}
  - {id: deeper_than_slots, batch: 31, nodes: 11, slots: 3, deeper: 3, branches: 2, agreement: 0.9}
  - {id: root_alone, batch: 5, nodes: 1, slots: 1, branches: 1}
performance:
  - {id: llama3_8b_eagle3, batch: 128, nodes: 32, slots: 6, branches: 8}
  - {id: deepseek_v3_mtp, batch: 512, nodes: 4, slots: 4, branches: 1}
between: {}
ranges:
  batch: {min: 1, max: 64}
  tree:
    - {nodes: 2, slots: 2, branches: 1}
    - {nodes: 6, slots: 6, branches: 1}
    - {nodes: 8, slots: 4, branches: 4}
    - {nodes: 16, slots: 5, branches: 4}
    - {nodes: 60, slots: 7, branches: 10}
  vocab: [5, 151936]
  agreement: [0.5, 0.8, 1]

from functools import partial

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.draft_trees import (
    Trees,
    Walk,
    random_trees,
    record,
    result_buffers,
    results,
    walk,
)


def build(
    draw: Draw,
    batch: int,
    nodes: int,
    slots: int,
    branches: int,
    deeper: int = 0,
    vocab: int = 151936,
    agreement: float = 0.8,
) -> Inputs:
    trees, parents = random_trees(draw, batch, nodes, slots + deeper, branches)
    candidates = draw.integers(batch, nodes, high=vocab, dtype=torch.int64)
    # The target picks a child where it agrees, and otherwise any node of the tree.
    is_child = parents[:, None, :] == torch.arange(nodes)[:, None]
    scores = draw.uniform(batch, nodes, nodes)
    scores[is_child & draw.chance(batch, nodes, 1, p=agreement)] += 1
    picks = scores.argmax(-1)
    novel = draw.integers(batch, nodes, high=vocab, dtype=torch.int64)
    is_novel = ~is_child.gather(-1, picks[..., None])[..., 0] & draw.chance(batch, nodes)
    return {
        **result_buffers(draw, batch, nodes, slots),
        "candidates": candidates,
        "retrieve_index": torch.arange(batch * nodes).view(batch, nodes),
        "retrieve_next_token": trees.first_child,
        "retrieve_next_sibling": trees.next_sibling,
        "target_predict": novel.where(is_novel, candidates.gather(-1, picks)),
    }


def matches(inputs: Inputs, request: int, node: int, children: list[int]) -> list[bool]:
    return (inputs["candidates"][request, children] == inputs["target_predict"][request, node]).tolist()


def walks(inputs: Inputs) -> list[Walk]:
    trees = Trees(inputs["retrieve_next_token"], inputs["retrieve_next_sibling"])
    batch, slots = inputs["accept_index"].shape
    return [walk(trees, request, slots, partial(matches, inputs, request)) for request in range(batch)]


def oracle(inputs: Inputs) -> Outputs:
    for request, (path, _) in enumerate(walks(inputs)):
        record(inputs, request, path, int(inputs["target_predict"][request, path[-1]]))
    return results(inputs)


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    kernels.verify_tree_greedy_triton(**inputs)
    return results(inputs)

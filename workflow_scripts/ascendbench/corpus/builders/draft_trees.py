"""SGLang's trees of draft tokens, and the walk that verifies one. Node 0 is the root."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch

from ascendbench.corpus.draw import Draw
from ascendbench.corpus.inputs import Inputs, Outputs

RESULTS = ("predicts", "accept_index", "accept_token_num")


class Trees(NamedTuple):
    """Both are [batch, nodes], with -1 for no node."""

    first_child: torch.Tensor
    next_sibling: torch.Tensor

    def children(self, request: int, node: int) -> list[int]:
        found, child = [], int(self.first_child[request, node])
        while child != -1:
            found.append(child)
            child = int(self.next_sibling[request, child])
        return found


class Walk(NamedTuple):
    # The root, and then each accepted node.
    path: list[int]
    # Each node that was tried in vain, after its parent.
    rejected: list[tuple[int, int]]


def _parents(picks: Sequence[float], levels: int, branches: int) -> list[int]:
    """Like a drafter, it prefers to extend the nodes that it has just added."""
    parents, level = [-1], [0]
    for pick in picks:
        free = [n for n in range(len(parents)) if level[n] < levels - 1 and parents.count(n) < branches]
        parents.append(free[-1 - int(pick**2 * len(free))])
        level.append(level[parents[-1]] + 1)
    return parents


def random_trees(
    draw: Draw, batch: int, nodes: int, levels: int, branches: int
) -> tuple[Trees, torch.Tensor]:
    """Trees of at most `levels` levels and `branches` children a node, and each node's parent."""
    parents = [_parents(picks, levels, branches) for picks in draw.uniform(batch, nodes - 1).tolist()]
    first_child = [[-1] * nodes for _ in parents]
    next_sibling = [[-1] * nodes for _ in parents]
    for first, following, parent_of in zip(first_child, next_sibling, parents, strict=True):
        for node in reversed(range(1, nodes)):
            following[node] = first[parent_of[node]]
            first[parent_of[node]] = node
    return Trees(torch.tensor(first_child), torch.tensor(next_sibling)), torch.tensor(parents)


def result_buffers(draw: Draw, batch: int, nodes: int, slots: int) -> Inputs:
    """With leftovers that no result can equal."""
    shapes = (batch * nodes,), (batch, slots), (batch,)
    return {key: draw.integers(*shape, low=-99, high=0) for key, shape in zip(RESULTS, shapes, strict=True)}


def walk(trees: Trees, request: int, slots: int, accepts: Callable[[int, list[int]], list[bool]]) -> Walk:
    """Keeps going down to the first of a node's children that passes `accepts(node, children)`."""
    path = [0]
    rejected: list[tuple[int, int]] = []
    while len(path) < slots:
        children = trees.children(request, path[-1])
        place = [*accepts(path[-1], children), True].index(True)
        rejected += [(path[-1], child) for child in children[:place]]
        if place == len(children):
            break
        path.append(children[place])
    return Walk(path, rejected)


def record(inputs: Inputs, request: int, path: list[int], final_token: int) -> None:
    """Writes one request's results into the buffers."""
    places = request * inputs["candidates"].shape[1] + torch.tensor(path)
    inputs["predicts"][places[:-1]] = inputs["candidates"][request, path[1:]].int()
    inputs["predicts"][places[-1]] = final_token
    inputs["accept_index"][request, : len(path)] = places
    inputs["accept_token_num"][request] = len(path) - 1


def results(inputs: Inputs) -> Outputs:
    return {key: inputs[key] for key in RESULTS}

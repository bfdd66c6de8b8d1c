import math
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
from ascendbench.corpus.builders.sampling import keep_top_k

MARGIN = 1e-4
LARGEST_UNIFORM = 1 - 2**-24


def distributions(
    draw: Draw,
    candidates: torch.Tensor,
    parents: torch.Tensor,
    vocab: int,
    top_k: int | None,
    temperature: float,
) -> torch.Tensor:
    """The tokens of a node's children are likely ones."""
    batch, nodes = candidates.shape
    logits = draw.normal(batch, nodes, vocab, std=3)
    likely = draw.normal(batch, nodes - 1, std=1.5, mean=math.log(vocab) + 4.5)
    logits[torch.arange(batch)[:, None], parents[:, 1:], candidates[:, 1:]] = likely
    if top_k:
        keep_top_k(logits, top_k)
    return logits.div_(temperature).softmax(-1)


def build(
    draw: Draw,
    batch: int,
    nodes: int,
    slots: int,
    branches: int,
    vocab: int,
    deeper: int = 0,
    top_k: int | None = None,
    temperature: float = 1,
    threshold_single: float = 1,
    threshold_acc: float = 1,
    drafted: bool = False,
    last_token: bool = False,
) -> Inputs:
    trees, parents = random_trees(draw, batch, nodes, slots + deeper, branches)
    candidates = draw.integers(batch, nodes, high=vocab, dtype=torch.int64)
    target = distributions(draw, candidates, parents, vocab, top_k, temperature)
    draft = target * draw.uniform(*target.shape, high=2) if drafted else torch.zeros(target.shape)
    if drafted:
        draft[3::4] = target[3::4]
    inputs = {
        **result_buffers(draw, batch, nodes, slots),
        "candidates": candidates,
        "retrive_index": torch.arange(batch * nodes).view(batch, nodes),
        "retrive_next_token": trees.first_child,
        "retrive_next_sibling": trees.next_sibling,
        "uniform_samples": draw.uniform(batch, nodes),
        "target_probs": target,
        "draft_probs": draft,
        "threshold_single": float(threshold_single),
        "threshold_acc": float(threshold_acc),
    }
    for request, node in (trees.first_child >= 0).nonzero().tolist():
        bounds = chances(inputs, request, node, trees.children(request, node)).cumsum(0) / threshold_acc
        if (bounds - inputs["uniform_samples"][request, node]).abs().min() < 1e-5:
            inputs["uniform_samples"][request, node] = 0
    finals = [clear_uniform(draw, rest(inputs, request, way)) for request, way in enumerate(walks(inputs))]
    if last_token:
        # A running sum can round to less than the total, and then no token lies above this number.
        finals = [LARGEST_UNIFORM] * batch
    return inputs | {"uniform_samples_for_final_sampling": torch.tensor(finals)}


def clear_uniform(draw: Draw, weights: torch.Tensor) -> float:
    """A number just inside one end of a token's interval, or at the very end if no token lies beyond."""
    if not weights.any():
        return 0.5
    ends = torch.nn.functional.pad(weights[weights > 0].cumsum(0) / weights.sum(), (1, 0))
    wide = (ends.diff() >= min(2 * MARGIN, ends.diff().max())).nonzero()[:, 0]
    token = int(wide[draw.integer(0, len(wide))])
    if draw.integer(0, 2):
        return float(ends[token]) + MARGIN if token else 0.0
    return float(ends[token + 1]) - MARGIN if token + 2 < len(ends) else LARGEST_UNIFORM


def chances(inputs: Inputs, request: int, node: int, children: list[int]) -> torch.Tensor:
    return inputs["target_probs"][request, node, inputs["candidates"][request, children]].double()


def passes(inputs: Inputs, request: int, node: int, children: list[int]) -> list[bool]:
    p = chances(inputs, request, node, children)
    is_drawn = inputs["uniform_samples"][request, node] < p.cumsum(0) / inputs["threshold_acc"]
    return ((p > 0) & (is_drawn | (p >= inputs["threshold_single"]))).tolist()


def walks(inputs: Inputs) -> list[Walk]:
    trees = Trees(inputs["retrive_next_token"], inputs["retrive_next_sibling"])
    batch, slots = inputs["accept_index"].shape
    return [walk(trees, request, slots, partial(passes, inputs, request)) for request in range(batch)]


def rest(inputs: Inputs, request: int, way: Walk) -> torch.Tensor:
    """The weights from which the last token is drawn."""
    last = way.path[-1]
    weights = inputs["target_probs"][request, last].double()
    if len(way.path) < inputs["accept_index"].shape[1]:
        weights = (weights - inputs["draft_probs"][request, last]).clamp(min=0)
        rejected = [child for node, child in way.rejected if node == last]
        weights[inputs["candidates"][request, rejected]] = 0
    return weights


def oracle(inputs: Inputs) -> Outputs:
    for request, way in enumerate(walks(inputs)):
        totals = rest(inputs, request, way).cumsum(0)
        below = totals[:-1] <= inputs["uniform_samples_for_final_sampling"][request] * totals[-1]
        record(inputs, request, way.path, int(below.sum()))
        for node, child in way.rejected:
            place = request, node, inputs["candidates"][request, child]
            inputs["draft_probs"][place] = inputs["target_probs"][place]
    return results(inputs) | {"draft_probs": inputs["draft_probs"]}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    kernels.tree_speculative_sampling_target_only_triton(**inputs)
    return results(inputs) | {"draft_probs": inputs["draft_probs"]}

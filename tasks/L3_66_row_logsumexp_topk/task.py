import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.sampling import random_logits

OUTPUTS = ("out_max", "out_log_sum", "top_vals", "top_idx")


def raise_neighbours(draw: Draw, x: torch.Tensor, k: int) -> None:
    """Puts a row's best tokens side by side. The first two rows have them at the two ends."""
    last = x.shape[1] - k
    starts = [0, last, *draw.integers(len(x), high=last + 1).tolist()]
    for row, start in zip(x, starts, strict=False):
        row[start : start + k] = row.max() + draw.uniform(k, low=0.1, high=2)


def keep_few(draw: Draw, x: torch.Tensor, k: int) -> None:
    """Leaves from 1 to `k + 1` finite logits in a row."""
    for b, row in enumerate(x):
        row[draw.permutation(len(row), torch.int64)[1 + b % (k + 1) :]] = -torch.inf


def build(
    draw: Draw,
    rows: int,
    vocab: int,
    k: int,
    scale: float = 3,
    shift: float = 0,
    step: float = 0,
    slope: float = 0,
    masked: int = 0,
    neighbours: bool = False,
    few: bool = False,
) -> Inputs:
    """With `step`, the logits are multiples of it, as those from a bf16 product are."""
    x = random_logits(draw, rows, vocab, torch.float32, scale, shift=shift)
    if slope:
        x += torch.linspace(0, slope, vocab)
    if step:
        x.div_(step).round_().mul_(step).add_(0.0)  # The sum turns -0 into 0.
    if masked:
        x[:, -masked:] = -torch.inf
    if neighbours:
        raise_neighbours(draw, x, k)
    if few:
        keep_few(draw, x, k)
    return {"x": x, "k": k}


def best_tokens(row: torch.Tensor, k: int) -> torch.Tensor:
    """`topk` breaks ties in any way, so it only narrows down what is sorted."""
    candidates = (row >= row.topk(k).values[-1]).nonzero()[:, 0]
    return candidates[row[candidates].argsort(descending=True, stable=True)[:k]]


def oracle(inputs: Inputs) -> Outputs:
    x, k = inputs["x"], inputs["k"]
    top_idx = torch.empty(len(x), k, dtype=torch.int64)
    log_sum = torch.empty(len(x), dtype=torch.float64)
    for b, row in enumerate(x):
        top_idx[b] = best_tokens(row, k)
        log_sum[b] = (row.double() - row.max()).exp().sum().log()
    return dict(zip(OUTPUTS, (x.amax(-1), log_sum, x.gather(-1, top_idx), top_idx), strict=True))


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return dict(zip(OUTPUTS, kernels.row_logsumexp_topk(**inputs), strict=True))

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.sampling import keep_top_k, settings

MARGIN = 5.5e-5


def clear_of_rounding(row: torch.Tensor, p: float, low: bool) -> float:
    """A value near `p`, just inside one end of the range that has the same pivot."""
    values, counts = row.topk(min(len(row), int(1 / MARGIN))).values.unique_consecutive(return_counts=True)
    masses = values.double() * counts
    ends = masses.cumsum(0) + 1 - row.double().sum()
    distances = (ends - masses / 2 - p).abs() - masses / 2
    # A range that has no room for both margins comes last.
    distances[masses < 2 * MARGIN] += 1
    pivot = distances.argmin()
    return float(ends[pivot] - masses[pivot] + MARGIN if low else ends[pivot] - MARGIN)


def build(
    draw: Draw,
    batch: int,
    vocab: int,
    ps: tuple[float, ...] = (0.9, 0.99, 1, 0.5, 0.01),
    scale: float = 4,
    step: float = 0,
    top_k: int | None = None,
) -> Inputs:
    """With `step`, the logits are multiples of it, as those from a bf16 product are."""
    logits = draw.normal(batch, vocab, std=scale)
    if step:
        logits.div_(step).round_().mul_(step)
    if top_k:
        keep_top_k(logits, top_k)
    probs = logits.softmax(-1)
    top_p = settings(draw, torch.arange(batch), batch, ps)
    for row in (top_p < 1).nonzero()[:, 0].tolist():
        top_p[row] = clear_of_rounding(probs[row], float(top_p[row]), low=row % 2 == 1)
    return {"probs": probs, "top_p": top_p}


def oracle(inputs: Inputs) -> Outputs:
    output = inputs["probs"].double()
    for row, top_p in zip(output, inputs["top_p"].double(), strict=True):
        rising = row.numpy().copy()
        rising.sort()  # Many times as fast as torch's.
        pivot = rising[(rising.cumsum() >= float(1 - top_p)).argmax()]
        row[row < pivot] = 0
        row /= row.sum()
    return {"output": output}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.top_p_renorm_probs_triton(**inputs)}

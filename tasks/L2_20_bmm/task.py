import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs


def matrices(
    draw: Draw,
    shape: tuple[int, int, int],
    dtype: torch.dtype,
    std: float,
    interleaved: bool,
    transposed: bool = False,
    gap: int = 0,
) -> torch.Tensor:
    """With `gap`, each matrix is a corner of a larger one, as a part of a split projection or weight is."""
    batch, rows, columns = shape
    outer, inner = (columns + gap, rows + gap) if transposed else (rows + gap, columns + gap)
    if interleaved:
        whole = draw.normal(outer, batch, inner, dtype=dtype, std=std).transpose(0, 1)
    else:
        whole = draw.normal(batch, outer, inner, dtype=dtype, std=std)
    corners = whole[:, gap:, gap:]
    return corners.mT if transposed else corners


def build(
    draw: Draw,
    batch: int,
    m: int,
    n: int,
    k: int,
    dtype: torch.dtype,
    interleaved_a: bool = False,
    transposed_b: bool = False,
    scale: float = 1,
    transposed_a: bool = False,
    interleaved_b: bool = False,
    gap: int = 0,
    out_layout: str | None = None,
) -> Inputs:
    interleaved_out = out_layout == "interleaved"
    return {
        "a": matrices(draw, (batch, m, k), dtype, scale, interleaved_a, transposed_a, gap),
        "b": matrices(draw, (batch, k, n), dtype, k**-0.5, interleaved_b, transposed_b, gap),
        "out": matrices(draw, (batch, m, n), dtype, scale, interleaved_out) if out_layout else None,
    }


def oracle(inputs: Inputs) -> Outputs:
    return {"output" if inputs["out"] is None else "out": inputs["a"].double() @ inputs["b"].double()}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output" if inputs["out"] is None else "out": kernels.bmm_batch_invariant(**inputs)}

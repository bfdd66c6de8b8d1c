import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.quantisation import FP8, any_codes, scales

HEAD_DIM, SCALE_BYTES, PAGE_SIZE = 128, 4, 64


def build(
    draw: Draw,
    tokens: int,
    pages: int,
    in_runs: bool = False,
    padding: int = 0,
    flat_scales: bool = False,
    size: float = 1,
) -> Inputs:
    if in_runs:
        slots = ((draw.permutation(pages - 1)[:, None] + 1) * PAGE_SIZE + torch.arange(PAGE_SIZE)).flatten()
    else:
        slots = draw.permutation(pages * PAGE_SIZE - 1, torch.int64) + 1
    # The padding tokens all repeat one further row.
    rows = torch.arange(tokens + padding).clamp(max=tokens)
    factors = scales(draw, tokens + 1, size=size)[rows]
    return {
        "buf": draw.integers(pages, PAGE_SIZE * (HEAD_DIM + SCALE_BYTES), high=256, dtype=torch.uint8),
        "loc": torch.nn.functional.pad(slots[:tokens], (0, padding)),
        "index_k": any_codes(draw, tokens + 1, HEAD_DIM)[rows],
        "index_k_scale": factors if flat_scales else factors[:, None],
        "page_size": PAGE_SIZE,
    }


def oracle(inputs: Inputs) -> Outputs:
    buf, loc, page_size = inputs["buf"], inputs["loc"], inputs["page_size"]
    parts = buf.split([page_size * HEAD_DIM, page_size * SCALE_BYTES], 1)
    for part, key in zip(parts, ("index_k", "index_k_scale"), strict=True):
        by_slot = part.unflatten(1, (page_size, -1))
        by_slot[loc // page_size, loc % page_size] = inputs[key].reshape(len(loc), -1).view(torch.uint8)
    return {"buf": buf}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    buf, keys = inputs["buf"], inputs["index_k"]
    kernels._set_k_and_s_triton_kernel[(len(keys),)](
        buf.view(FP8),
        buf.view(torch.float32),
        inputs["loc"],
        keys,
        inputs["index_k_scale"],
        keys.stride(0),
        PAGE_SIZE=inputs["page_size"],
        BUF_PAGE_STRIDE=buf.stride(0),
        NUM_K_ELEMS_PER_TOKEN=HEAD_DIM,
        S_OFFSET_NBYTES_IN_PAGE=inputs["page_size"] * HEAD_DIM,
        PRESHUFFLE_TILE=0,
    )
    return {"buf": buf}

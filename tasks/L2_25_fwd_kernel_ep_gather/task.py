import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.activations import activations
from ascendbench.corpus.builders.moe_routing import (
    choice_weights,
    choices,
    combined,
    expert_map,
    padded_places,
    padded_rows,
    unwritten_elsewhere,
)

ALIGNMENT = 128


def build(
    draw: Draw,
    tokens: int,
    hidden: int,
    experts: int,
    topk: int,
    dtype: torch.dtype,
    local: int | None = None,
    dropped: float = 0,
    ids_dtype: torch.dtype = torch.int64,
    scale: float = 1,
    pad: int = 0,
    unwritten: bool = False,
) -> Inputs:
    ids = choices(draw, tokens, experts, topk, dtype=ids_dtype)
    ids[draw.chance(tokens, topk, p=dropped)] = -1
    mapping = expert_map(draw, experts, local) if local else None
    local = local or experts
    places = padded_places(mapped(ids, mapping), local, ALIGNMENT).int()
    rows = padded_rows(tokens * topk, local, ALIGNMENT)
    values = activations(draw, rows, hidden, dtype=dtype, scale=scale, pad=pad)
    return {
        "input_tensor": unwritten_elsewhere(values, places) if unwritten else values,
        "recv_topk_ids": ids,
        "recv_topk_weight": choice_weights(draw, tokens, topk),
        "input_index": places.where(places >= 0, draw.integers(tokens, topk, low=-rows, high=2 * rows)),
        "expert_map": mapping,
    }


def mapped(ids: torch.Tensor, mapping: torch.Tensor | None) -> torch.Tensor:
    return ids if mapping is None else mapping[ids].where(ids >= 0, -1)


def oracle(inputs: Inputs) -> Outputs:
    here = mapped(inputs["recv_topk_ids"], inputs["expert_map"]) >= 0
    return {
        "output": combined(inputs["input_tensor"], inputs["input_index"], inputs["recv_topk_weight"], here)
    }


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    rows = inputs["input_tensor"]
    output = rows.new_empty((len(inputs["recv_topk_ids"]), rows.shape[1]))
    kernels.ep_gather(**inputs, output_tensor=output)
    return {"output": output}

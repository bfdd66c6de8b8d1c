import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.moe_routing import expert_counts, local_choices, sorted_places
from ascendbench.corpus.builders.quantisation import any_codes, codes, scales
from ascendbench.corpus.builders.sequences import offsets
from ascendbench.tolerance import bits_of

GROUP, ROW_STEP = 128, 256
SOURCES = {"gateup_input": "input", "gateup_input_scale": "scale"}


def build(
    draw: Draw,
    tokens: int,
    hidden: int,
    experts: int,
    local: int,
    topk: int,
    fp8: bool = True,
    capacity: int | None = None,
) -> Inputs:
    capacity = capacity or (tokens // ROW_STEP + 1) * ROW_STEP
    ids = local_choices(draw, tokens, experts, topk, local)
    ranks = sorted_places(ids) - offsets(expert_counts(ids, local))[ids]
    # Serving's rows come from an atomic counter, so they are in no order within an expert.
    src2dst = (ids * capacity + ranks).where(ids >= 0, -1)[draw.permutation(tokens)]
    routing = {"src2dst": src2dst.flatten().int(), "topk": topk}
    if not fp8:
        return routing | {
            "input": draw.normal(tokens, hidden, dtype=torch.bfloat16),
            "gateup_input": draw.normal(local, capacity, hidden, dtype=torch.bfloat16),
        }
    return routing | {
        "input": any_codes(draw, tokens, hidden),
        "scale": scales(draw, tokens, hidden // GROUP),
        "gateup_input": codes(draw, local, capacity, hidden),
        "gateup_input_scale": scales(draw, local, capacity, hidden // GROUP),
    }


def buffers(inputs: Inputs) -> Outputs:
    return {key: inputs[key] for key in SOURCES if inputs[key] is not None}


def oracle(inputs: Inputs) -> Outputs:
    places = inputs["src2dst"].view(-1, inputs["topk"])
    tokens, rows = (places >= 0).nonzero()[:, 0], places[places >= 0]
    for key, buffer in buffers(inputs).items():
        bits_of(buffer).flatten(0, 1)[rows] = bits_of(inputs[SOURCES[key]])[tokens]
    return buffers(inputs)


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    x, scale, src2dst = inputs["input"], inputs["scale"], inputs["src2dst"]
    scale_size, *scale_strides = (0, 0, 0) if scale is None else (scale.shape[1], *scale.stride())
    # The kernel takes the experts' ids but never reads them, so any pointer will do.
    kernels.fill_gateup_input_triton_kernel[(len(x),)](
        *(x, scale, inputs["gateup_input"], inputs["gateup_input_scale"], src2dst, src2dst),
        *(inputs["topk"], x.shape[1], scale_size, inputs["gateup_input"].shape[1], *scale_strides),
        BLOCK_SIZE=1024,
        IS_FP8=scale is not None,
    )
    return buffers(inputs)

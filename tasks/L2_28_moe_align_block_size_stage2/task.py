import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders.moe_routing import choices, expert_counts


def build(draw: Draw, tokens: int, experts: int, topk: int, idle: int = 0) -> Inputs:
    ids = choices(draw, tokens, experts, topk, idle).flatten()
    counts = torch.zeros(experts + 1, experts, dtype=torch.int32)
    for row, share in enumerate(ids.split(cdiv(len(ids), experts)), start=1):
        counts[row] = expert_counts(share, experts)
    return {"tokens_cnts": counts, "num_experts": experts}


def oracle(inputs: Inputs) -> Outputs:
    counts = inputs["tokens_cnts"]
    counts[1:] = counts[1:].cumsum(0)
    return {"tokens_cnts": counts}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    kernels.moe_align_block_size_stage2[(inputs["num_experts"],)](
        inputs["tokens_cnts"], inputs["num_experts"]
    )
    return {"tokens_cnts": inputs["tokens_cnts"]}

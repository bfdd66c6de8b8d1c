import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders.moe_routing import local_choices


def build(draw: Draw, tokens: int, experts: int, topk: int, local: int | None = None) -> Inputs:
    topk_ids = local_choices(draw, tokens, experts, topk, local or experts)
    return {"topk_ids": topk_ids.to(torch.int16), "num_local_experts": local or experts}


def oracle(inputs: Inputs) -> Outputs:
    experts = torch.arange(32 * cdiv(inputs["num_local_experts"], 32))
    chosen = (inputs["topk_ids"][..., None] == experts).any(1)
    return {"output": (chosen.unflatten(1, (-1, 32)) * 2 ** torch.arange(32)).sum(-1)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    ids = inputs["topk_ids"]
    words = cdiv(inputs["num_local_experts"], 32)
    block = 512
    tokens, topk = ids.shape
    output = ids.new_empty((tokens, words), dtype=torch.uint32)
    kernels.pack_bitmatrix[(cdiv(tokens, block),)](
        output, ids, tokens, words, topk, BLOCK_SIZE_M=block, BLOCK_SIZE_K=32
    )
    return {"output": output}

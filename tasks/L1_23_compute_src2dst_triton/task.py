import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders.moe_routing import choices


def build(draw: Draw, tokens: int, experts: int, topk: int, idle: int = 0) -> Inputs:
    return {"reorder_ids": choices(draw, tokens, experts, topk, idle).flatten().argsort(stable=True)}


def oracle(inputs: Inputs) -> Outputs:
    return {"output": inputs["reorder_ids"].argsort()}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    order, block = inputs["reorder_ids"], 512
    output = order.new_empty(len(order), dtype=torch.int32)
    kernels.compute_src2dst_triton_kernel[(cdiv(len(order), block),)](order, output, len(order), block)
    return {"output": output}

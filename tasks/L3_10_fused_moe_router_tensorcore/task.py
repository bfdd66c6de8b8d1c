import torch

from ascendbench.corpus.authoring import Inputs, Kernels, Outputs
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.moe_routing import gate, gate_inputs

build = gate_inputs


def oracle(inputs: Inputs) -> Outputs:
    return gate(inputs, margin=1e-2 if inputs["router_weight"].dtype == torch.float32 else 1e-3)


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    experts = len(inputs["router_weight"])
    weights, ids = kernels.fused_moe_router_tensorcore(
        **inputs,
        BLOCK_SIZE_M=32,
        BLOCK_SIZE_N=max(16, next_power_of_2(experts)),
        BLOCK_SIZE_K=256 if experts <= 16 else 64,
    )
    return {"topk_weights": weights, "topk_ids": ids}

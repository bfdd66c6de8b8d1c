from ascendbench.corpus.authoring import Inputs, Kernels, Outputs
from ascendbench.corpus.builders.moe_routing import gate, gate_inputs

build = gate_inputs


def oracle(inputs: Inputs) -> Outputs:
    return gate(inputs, margin=1e-3)


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    weights, ids = kernels.fused_moe_router_cudacore(**inputs)
    return {"topk_weights": weights, "topk_ids": ids}

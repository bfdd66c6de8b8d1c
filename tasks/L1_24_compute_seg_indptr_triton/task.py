import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.moe_routing import local_choices


def build(
    draw: Draw,
    tokens: int,
    experts: int,
    topk: int,
    local: int | None = None,
    idle: int = 0,
    ids_dtype: torch.dtype = torch.int32,
    all_remote: bool = False,
) -> Inputs:
    topk_ids = local_choices(draw, tokens, experts, topk, local or experts, idle=idle)
    if all_remote:
        topk_ids.fill_(-1)
    return {
        "reorder_topk_ids": topk_ids.flatten().sort().values.to(ids_dtype),
        "num_local_experts": local or experts,
    }


def oracle(inputs: Inputs) -> Outputs:
    experts = torch.arange(inputs["num_local_experts"] + 1)
    return {"output": (inputs["reorder_topk_ids"] < experts[:, None]).sum(-1)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    ids = inputs["reorder_topk_ids"]
    output = ids.new_empty(inputs["num_local_experts"] + 1, dtype=torch.int64)
    kernels.compute_seg_indptr_triton_kernel[(len(output),)](ids, output, len(ids))
    return {"output": output}


def probed(ids: torch.Tensor, experts: int) -> int:
    """How many elements a bisection for each boundary looks at, counting each once."""
    values, seen = ids.tolist(), set()
    for expert in range(experts + 1):
        low, high = 0, len(values) - 1
        while low <= high:
            middle = (low + high) // 2
            seen.add(middle)
            if values[middle] < expert:
                low = middle + 1
            else:
                high = middle - 1
    return len(seen)

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs


def build(
    draw: Draw,
    tokens: int,
    experts: int = 128,
    topk: int = 8,
    dtype: torch.dtype = torch.float32,
    scale_dtype: torch.dtype = torch.bfloat16,
    padding: int | None = None,
    scale: float = 2,
    mean: float = 0,
    step: float | None = None,
) -> Inputs:
    logits = draw.normal(tokens, experts, dtype=dtype, std=scale, mean=mean)
    if step:
        logits = (logits / step).round() * step
    is_padding = None if padding is None else draw.permutation(tokens) < padding
    if padding:
        # Rows of padding hold whatever an earlier step left there.
        logits[is_padding, ::3] = torch.nan
    return {
        # This turns -0 into 0. Upstream sorts the bits, and would not take the two for a tie.
        "gating_output": logits.where(logits != 0, 0),
        "topk": topk,
        "per_expert_scale": draw.uniform(experts, low=0.5, high=1.5, dtype=scale_dtype),
        "is_padding": is_padding,
    }


def oracle(inputs: Inputs) -> Outputs:
    ranking = inputs["gating_output"].double().sort(descending=True, stable=True)
    logits, ids = (part[:, : inputs["topk"]] for part in ranking)
    weights = logits.softmax(-1) * inputs["per_expert_scale"].double()[ids]
    if (is_padding := inputs["is_padding"]) is not None:
        weights[is_padding], ids[is_padding] = 0, -1
    return {"weights": weights, "ids": ids}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    weights, ids = kernels.gemma4_fused_routing_kernel_triton(**inputs)
    return {"weights": weights, "ids": ids}

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs


def build(draw: Draw, experts: int, n: int, k: int, capacity: int = 1024) -> Inputs:
    masked_m = draw.integers(experts, high=capacity + 1) * draw.chance(experts, p=0.85)
    return {"masked_m": masked_m, "n": n, "k": k, "num_experts": experts}


def oracle(inputs: Inputs) -> Outputs:
    n, k, counts = inputs["n"], inputs["k"], inputs["masked_m"].tolist()
    return {
        "problem_sizes1": torch.tensor([[2 * n, m, k] for m in counts]),
        "problem_sizes2": torch.tensor([[k, m, n] for m in counts]),
    }


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    outputs = {
        key: inputs["masked_m"].new_empty((inputs["num_experts"], 3))
        for key in ("problem_sizes1", "problem_sizes2")
    }
    kernels.compute_problem_sizes_w4a8(**inputs, **outputs)
    return outputs

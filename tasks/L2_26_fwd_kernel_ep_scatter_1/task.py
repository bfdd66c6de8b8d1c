import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.moe_routing import expert_counts, expert_fill, local_choices, padded_rows

ALIGNMENT = 128


def build(
    draw: Draw,
    tokens: int,
    experts: int,
    topk: int,
    local: int | None = None,
    idle: int = 0,
    exact_fit: bool = False,
) -> Inputs:
    """Where the engine's host knows the counts, it makes `m_indices` an `exact_fit`."""
    local = local or experts
    if exact_fit:
        counts = expert_fill(draw, local, tokens, idle)
        rows = int(cdiv(counts, ALIGNMENT).sum()) * ALIGNMENT
    else:
        counts = expert_counts(local_choices(draw, tokens, experts, topk, local, idle=idle), local)
        rows = padded_rows(tokens * topk, local, ALIGNMENT)
    return {"num_recv_tokens_per_expert": counts, "m_indices": torch.full((rows,), -1, dtype=torch.int32)}


def oracle(inputs: Inputs) -> Outputs:
    m_indices, starts, start = inputs["m_indices"], [], 0
    for expert, count in enumerate(inputs["num_recv_tokens_per_expert"].tolist()):
        starts.append(start)
        m_indices[start : start + count] = expert
        start += cdiv(count, ALIGNMENT) * ALIGNMENT
    return {"expert_start_loc": torch.tensor(starts), "m_indices": m_indices}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    counts = inputs["num_recv_tokens_per_expert"]
    experts = len(counts)
    starts = torch.empty_like(counts)
    # The kernel reads back its own store without a barrier, which with the launcher's eight warps is a race.
    kernels._fwd_kernel_ep_scatter_1[(experts,)](
        counts, starts, inputs["m_indices"], experts, ALIGNMENT, next_power_of_2(experts), num_warps=1
    )
    return {"expert_start_loc": starts, "m_indices": inputs["m_indices"]}

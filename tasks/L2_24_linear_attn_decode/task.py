import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.attention import alibi_slopes


def build(
    draw: Draw,
    batch: int,
    heads: int,
    head_dim: int,
    dtype: torch.dtype,
    state_dtype: torch.dtype,
    padding: int = 0,
    scale: float = 1,
) -> Inputs:
    q, k, v = (draw.normal(batch, heads, 1, head_dim, dtype=dtype, std=scale) for _ in range(3))
    slots = draw.permutation(batch + 2)[:batch].clone()
    slots[batch - padding :] = -1
    return {
        "q": q,
        "k": k,
        "v": v,
        "kv_caches": draw.normal(batch + 2, heads, head_dim, head_dim, dtype=state_dtype, std=2 * scale**2),
        "slope_rate": alibi_slopes(draw, heads).view(heads, 1, 1),
        "slot_idx": slots,
    }


def oracle(inputs: Inputs) -> Outputs:
    q, k, v, states = (inputs[key].double() for key in ("q", "k", "v", "kv_caches"))
    live = inputs["slot_idx"] >= 0
    slots = inputs["slot_idx"][live].long()
    states[slots] = (-inputs["slope_rate"].double()).exp() * states[slots] + k[live].mT @ v[live]
    output = torch.zeros_like(q)
    output[live] = q[live] @ states[slots]
    written = torch.isin(torch.arange(len(states)), slots).view(-1, 1, 1, 1)
    return {"output": Partial(output.flatten(1), live[:, None]), "kv_caches": Partial(states, written)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.linear_decode_forward_triton(**inputs), "kv_caches": inputs["kv_caches"]}

import torch
from torch.nn.functional import gelu, silu

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.moe_routing import aligned_blocks, choices, expert_map


def build(
    draw: Draw,
    tokens: int,
    topk: int,
    hidden: int,
    dtype: torch.dtype,
    experts: int = 16,
    local: int = 8,
    block_size_m: int | None = None,
    activation: str = "silu",
    swiglu_limit: float | None = None,
    scale: float = 2,
) -> Inputs:
    picked, here = choices(draw, tokens, experts, topk), expert_map(draw, experts, local)
    if block_size_m:
        tables = aligned_blocks(picked, experts, block_size_m)
        rows, routing = len(tables["sorted_token_ids"]), {"expert_ids": here[tables["expert_ids"]]}
    else:
        rows, routing = tokens * topk, {"topk_ids": here[picked]}
    return {
        "gateup_output": draw.normal(rows, 2 * hidden, dtype=dtype, std=scale),
        "down_input": draw.normal(rows, hidden, dtype=dtype),
        **routing,
        "block_size_m": block_size_m,
        "down_moe_use_tma": block_size_m is not None,
        "activation": activation,
        "swiglu_limit": swiglu_limit,
    }


def active_rows(
    rows: int, topk_ids: torch.Tensor, expert_ids: torch.Tensor, block_size_m: int | None
) -> torch.Tensor:
    ids = expert_ids.repeat_interleave(block_size_m)[:rows] if block_size_m else topk_ids.flatten()
    return ids != -1


def oracle(inputs: Inputs) -> Outputs:
    gate, up = inputs["gateup_output"].double().chunk(2, dim=-1)
    if (limit := inputs["swiglu_limit"]) is not None:
        gate, up = gate.clamp(max=limit), up.clamp(-limit, limit)
    gate = silu(gate) if inputs["activation"] == "silu" else gelu(gate, approximate="tanh")
    active = active_rows(len(gate), inputs["topk_ids"], inputs["expert_ids"], inputs["block_size_m"])
    return {"down_input": Partial(gate * up, active[:, None])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    arguments = {key: value for key, value in inputs.items() if key != "block_size_m"}
    kernels.act_and_mul_triton(**arguments, config={"BLOCK_SIZE_M": inputs["block_size_m"]})
    return {"down_input": inputs["down_input"]}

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
    both_tables: bool = False,
) -> Inputs:
    picked = choices(draw, tokens, experts, topk)
    here = expert_map(draw, experts, local)
    is_sorted = block_size_m is not None
    block = block_size_m or 64
    tables = aligned_blocks(picked, experts, block)
    rows = len(tables["sorted_token_ids"]) if is_sorted else tokens * topk
    return {
        "gateup_output": draw.normal(rows, 2 * hidden, dtype=dtype, std=scale),
        "down_input": draw.normal(rows, hidden, dtype=dtype),
        "topk_ids": here[picked] if both_tables or not is_sorted else None,
        "expert_ids": here[tables["expert_ids"]] if both_tables or is_sorted else None,
        "block_size_m": block if both_tables or is_sorted else None,
        "down_moe_use_tma": is_sorted,
        "activation": activation,
        "swiglu_limit": swiglu_limit,
    }


def active_rows(inputs: Inputs) -> torch.Tensor:
    if not inputs["down_moe_use_tma"]:
        return inputs["topk_ids"].flatten() != -1
    return inputs["expert_ids"].repeat_interleave(inputs["block_size_m"])[: len(inputs["down_input"])] != -1


def oracle(inputs: Inputs) -> Outputs:
    gate, up = inputs["gateup_output"].double().chunk(2, dim=-1)
    if (limit := inputs["swiglu_limit"]) is not None:
        gate, up = gate.clamp(max=limit), up.clamp(-limit, limit)
    gate = silu(gate) if inputs["activation"] == "silu" else gelu(gate, approximate="tanh")
    return {"down_input": Partial(gate * up, active_rows(inputs)[:, None])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    arguments = {key: value for key, value in inputs.items() if key != "block_size_m"}
    kernels.act_and_mul_triton(**arguments, config={"BLOCK_SIZE_M": inputs["block_size_m"]})
    return {"down_input": inputs["down_input"]}

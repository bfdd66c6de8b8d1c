import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.delta_recurrence import (
    cached_steps,  # noqa: F401 (for task.yaml)
    pooled_recurrence,
    pooled_states,
    projections,
    updated_pools,
    used_bytes,  # noqa: F401 (for task.yaml)
    used_tokens,  # noqa: F401 (for task.yaml)
)
from ascendbench.corpus.builders.delta_rule import log_decays, write_strengths


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    key_heads: int,
    key_dim: int,
    value_dim: int,
    dtype: torch.dtype,
    state_dtype: torch.dtype = torch.float32,
    packed: bool = True,
    empty: int = 0,
    norm: float | None = 8,
    padded: int = 0,
    speculation: str | None = None,
    decay: float = 0.1,
    unused: int = 0,
) -> Inputs:
    inputs = projections(
        draw, batch, longest, (key_heads, key_dim), (heads, value_dim), dtype, packed, empty, norm, unused
    )
    gates = inputs["v"].shape[:3]
    return {
        **inputs,
        **pooled_states(draw, inputs, state_dtype, padded + empty, speculation),
        "g": log_decays(draw, *gates, decay=decay),
        "beta": write_strengths(draw, *gates, dtype=dtype),
        "scale": key_dim**-0.5,
    }


def oracle(inputs: Inputs) -> Outputs:
    return pooled_recurrence(inputs, inputs["g"], inputs["beta"])


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.fused_recurrent_gated_delta_rule_update_fwd(**inputs), **updated_pools(inputs)}

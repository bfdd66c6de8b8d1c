import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.delta_recurrence import (
    cached_steps,  # noqa: F401 (for task.yaml)
    gate_parameters,
    pooled_recurrence,
    pooled_states,
    projections,
    softplus_gate,
    updated_pools,
    used_bytes,  # noqa: F401 (for task.yaml)
    used_tokens,  # noqa: F401 (for task.yaml)
)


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
    is_kda: bool = False,
    fused: bool = False,
    scale: float | None = None,
    gate_scale: float = 1,
    softplus_beta: float = 1.0,
    softplus_threshold: float = 20.0,
    unused: int = 0,
    kimi_shapes: bool = False,
    engine_buffer: bool = False,
) -> Inputs:
    inputs = projections(
        draw, batch, longest, (key_heads, key_dim), (heads, value_dim), dtype, packed, empty, norm, unused
    )
    tokens = inputs["v"].shape[:2].numel()
    channels = key_dim if is_kda else 1
    inputs["a"] = draw.normal(tokens, heads * channels, dtype=dtype, std=gate_scale)
    inputs["b"] = draw.normal(tokens, heads, dtype=dtype)
    if fused:
        inputs |= _fused(inputs, "qkv", axis=2) | _fused(inputs, "ba", axis=1)
    inputs |= gate_parameters(draw, heads, channels, torch.float32 if kimi_shapes else dtype)
    inputs |= pooled_states(draw, inputs, state_dtype, padded + empty, speculation)
    if kimi_shapes:
        inputs |= {"A_log": inputs["A_log"].view(1, 1, heads, 1), "b": inputs["b"][None]}
    if engine_buffer:
        inputs |= _engine_buffer(draw, inputs)
    return {
        **inputs,
        "softplus_beta": softplus_beta,
        "softplus_threshold": softplus_threshold,
        "scale": scale,
        "is_kda": is_kda,
    }


def _fused(inputs: Inputs, names: str, axis: int) -> Inputs:
    """The same tensors as views of one projection, which holds them side by side from `axis` on."""
    parts = [inputs[name].flatten(axis) for name in names]
    views = torch.cat(parts, axis).split([part.shape[axis] for part in parts], axis)
    return {name: view.view(inputs[name].shape) for name, view in zip(names, views, strict=True)}


def _engine_buffer(draw: Draw, inputs: Inputs) -> Inputs:
    """Serving's buffer has the pool's dtype, and its table counts all its rows, whatever the batch."""
    rows = len(inputs["initial_state_indices"]) + 2
    pool = inputs["initial_state_source"]
    if "retrieve_parent_token" in inputs:
        inputs["retrieve_parent_token"][:, 0] = 0
    return {
        "intermediate_states_buffer": draw.normal(
            rows, inputs["cache_steps"], *pool.shape[1:], dtype=pool.dtype
        ),
        "intermediate_state_indices": torch.arange(rows, dtype=torch.int32),
    }


def oracle(inputs: Inputs) -> Outputs:
    g = softplus_gate(inputs, inputs["softplus_beta"], inputs["softplus_threshold"])
    return pooled_recurrence(inputs, g, inputs["b"].double().sigmoid())


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.fused_sigmoid_gating_delta_rule_update(**inputs), **updated_pools(inputs)}

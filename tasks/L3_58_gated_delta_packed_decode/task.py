import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.delta_decode import decode_pool, decode_step, packed_qkv
from ascendbench.corpus.builders.delta_recurrence import gate_parameters, softplus_gate


def build(
    draw: Draw,
    live: int,
    key_heads: int,
    heads: int,
    key_dim: int,
    value_dim: int,
    dtype: torch.dtype,
    state_dtype: torch.dtype = torch.float32,
    log_dtype: torch.dtype = torch.float32,
    padding: int = 0,
    norm: float = 8,
    gate_scale: float = 1,
) -> Inputs:
    tokens = live + padding
    gates = gate_parameters(draw, heads, 1, dtype, log_dtype)
    b, a = draw.normal(tokens, 2 * heads, dtype=dtype, std=gate_scale).chunk(2, dim=1)
    # With no write and no memory left, a state would be subnormal, which a card may flush to 0.
    b.clamp_(min=-30)
    pool, slots = decode_pool(draw, live, padding, (heads, value_dim, key_dim), state_dtype)
    return {
        "mixed_qkv": packed_qkv(draw, tokens, (key_heads, key_dim), (heads, value_dim), dtype, norm),
        "a": a,
        "b": b,
        **gates,
        "scale": key_dim**-0.5,
        "initial_state": pool,
        "ssm_state_indices": slots,
    }


def oracle(inputs: Inputs) -> Outputs:
    g = softplus_gate(inputs, beta=1, threshold=20)
    beta = inputs["b"].double().sigmoid()
    output, pool = decode_step(
        inputs["mixed_qkv"], g, beta, inputs["scale"], inputs["initial_state"], inputs["ssm_state_indices"]
    )
    return {"output": output, "initial_state": pool}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    mixed, pool = inputs["mixed_qkv"], inputs["initial_state"]
    output = mixed.new_empty(len(mixed), 1, *pool.shape[1:3])
    kernels.fused_recurrent_gated_delta_rule_packed_decode(**inputs, out=output, use_qk_l2norm_in_kernel=True)
    return {"output": output, "initial_state": pool}

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders.delta_decode import decode_pool, decode_step, packed_qkv
from ascendbench.corpus.builders.delta_recurrence import gate_parameters
from ascendbench.corpus.builders.launching import next_power_of_2


def build(
    draw: Draw,
    live: int,
    heads: int,
    key_dim: int,
    value_dim: int,
    dtype: torch.dtype,
    lower_bound: float | None,
    state_dtype: torch.dtype = torch.float32,
    padding: int = 0,
    norm: float = 8,
    gate_scale: float = 1,
) -> Inputs:
    tokens = live + padding
    pool, slots = decode_pool(draw, live, padding, (heads, value_dim, key_dim), state_dtype)
    return {
        "mixed_qkv": packed_qkv(draw, tokens, (heads, key_dim), (heads, value_dim), dtype, norm),
        "raw_g": draw.normal(1, tokens, heads, key_dim, dtype=dtype, std=gate_scale),
        "raw_beta": draw.normal(1, tokens, heads, dtype=dtype, std=gate_scale),
        **gate_parameters(draw, heads, key_dim, torch.float32),
        "state": pool,
        "state_indices": slots,
        "lower_bound": lower_bound,
        "scale": key_dim**-0.5,
    }


def oracle(inputs: Inputs) -> Outputs:
    rate, bound = inputs["A_log"].double().exp()[:, None], inputs["lower_bound"]
    x = inputs["raw_g"].double() + inputs["dt_bias"].view(len(rate), -1)
    g = -rate * x.exp().log1p() if bound is None else bound * (rate * x).sigmoid()
    beta = inputs["raw_beta"].double().sigmoid()
    output, pool = decode_step(
        inputs["mixed_qkv"], g, beta, inputs["scale"], inputs["state"], inputs["state_indices"]
    )
    return {"output": output.transpose(0, 1), "state": pool}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    mixed, pool, bound = inputs["mixed_qkv"], inputs["state"], inputs["lower_bound"]
    heads, value_dim, key_dim = pool.shape[1:]
    output = mixed.new_empty(1, len(mixed), heads, value_dim)
    rows = min(next_power_of_2(value_dim), 32)
    kernels.fused_recurrent_kda_packed_decode_kernel[cdiv(value_dim, rows), len(mixed) * heads](
        **inputs | {"lower_bound": bound or 0.0},
        out=output,
        stride_mixed_token=mixed.stride(0),
        stride_g_token=inputs["raw_g"].stride(1),
        stride_beta_token=inputs["raw_beta"].stride(1),
        stride_state_token=pool.stride(0),
        stride_state_indices=inputs["state_indices"].stride(0),
        H=heads,
        K=key_dim,
        V=value_dim,
        BK=next_power_of_2(key_dim),
        BV=rows,
        SOFTPLUS_THRESHOLD=20.0,
        USE_LOWER_BOUND=bound is not None,
        launch_pdl=False,
        num_stages=2,
    )
    return {"output": output, "state": pool}

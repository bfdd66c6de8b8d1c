"""Vendored kernels at production widths, each beside the same operation in eager fp32 PyTorch.

Rows are fewer than in serving, so that Triton's interpreter finishes. It cannot do bf16, so inputs are fp16.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch.nn import functional


@dataclass(frozen=True)
class Workload:
    family: str
    task: str
    params: dict
    # The parameter that counts rows.
    rows: str
    eager: Callable


def rms_norm(x):
    return x["input"] * (x["input"].square().mean(-1, keepdim=True) + x["eps"]).rsqrt() * x["weight"]


def silu_and_mul(x):
    gate, up = x["hidden_states"].chunk(2, -1)
    return functional.silu(gate) * up


def quantise(x):
    groups = x["x"].unflatten(-1, (-1, x["block_size"]))
    scale = groups.abs().amax(-1, keepdim=True).clamp(min=1e-4) / 448
    return (groups / scale).clamp(-448, 448).to(torch.float8_e4m3fn), scale


def write_cache(x):
    block, offset = x["slot_mapping"] // 16, x["slot_mapping"] % 16
    x["key_cache"][block, offset], x["value_cache"][block, offset] = x["key"], x["value"]


def attention(x):
    q, k, v = (x[key].transpose(0, 1)[None] for key in "qkv")
    return functional.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)


def delta_rule(x):
    repeats = x["v"].shape[2] // x["k"].shape[2]
    q, k = (functional.normalize(x[key][0], dim=-1).repeat_interleave(repeats, 1) for key in "qk")
    slots, outputs = x["ssm_state_indices"][0].tolist(), []
    state = x["initial_state"][slots[0]]
    for t, slot in enumerate(slots):
        state = state * x["g"][0, t, :, None, None].exp()
        update = (x["v"][0, t] - (k[t, :, None] @ state)[:, 0]) * x["beta"][0, t, :, None]
        state = x["initial_state"][slot] = state + k[t, :, :, None] * update[:, None]
        outputs.append(q[t, :, None] @ state * x["scale"])
    return torch.stack(outputs)


WORKLOADS = [
    Workload("RMS norm", "L1_12", {"rows": 256, "hidden": 4096}, "rows", rms_norm),
    Workload("matmul", "L2_20", {"batch": 1, "m": 256, "n": 1024, "k": 4096}, "m", lambda x: x["a"] @ x["b"]),
    Workload(
        "recurrence",
        "L3_23",
        {
            "batch": 1,
            "longest": 8,
            "heads": 8,
            "key_heads": 4,
            "key_dim": 128,
            "value_dim": 128,
            "speculative": True,
        },
        "longest",
        delta_rule,
    ),
    Workload(
        "attention",
        "L3_16",
        {"batch": 1, "longest": 512, "heads": 4, "kv_heads": 4, "head_dim": 128},
        "heads",
        attention,
    ),
    Workload("activation", "L2_04", {"tokens": 128, "hidden": 14336}, "tokens", silu_and_mul),
    Workload(
        "log-softmax", "L2_07", {"rows": 4, "vocab": 128256}, "rows", lambda x: x["input"].log_softmax(-1)
    ),
    Workload("quantisation", "L1_18", {"rows": 128, "hidden": 7168}, "rows", quantise),
    Workload(
        "KV cache",
        "L1_06",
        {"tokens": 128, "heads": 8, "head_size": 128, "blocks": 128},
        "tokens",
        write_cache,
    ),
]

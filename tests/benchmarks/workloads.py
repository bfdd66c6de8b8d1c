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


def merge_states(x):
    lses = torch.stack([x["prefix_lse"].T, x["suffix_lse"].T])
    shares = lses.softmax(0)[..., None]
    return x["prefix_output"] * shares[0] + x["suffix_output"] * shares[1], lses.logsumexp(0).T


def gelu_and_mul(x):
    gate, up = x["hidden_states"].chunk(2, -1)
    return functional.gelu(gate) * up


def soft_cap(x):
    return x["full_logits"].div(30).tanh().mul(30)


def rotate(x):
    axis = torch.arange(3).repeat_interleave(torch.tensor(x["mrope_section"]))
    cos, sin = (x[key][axis, :, torch.arange(len(axis))].T[:, None] for key in ("cos", "sin"))
    halves = (x[key].unflatten(1, (-1, x["head_size"])).chunk(2, -1) for key in "qk")
    return [torch.cat([a * cos - b * sin, b * cos + a * sin], -1) for a, b in halves]


def block_matmul(x):
    a = x["A"].float() * x["As"].repeat_interleave(128, 1)
    return a @ (x["B"].float() * x["Bs"].repeat_interleave(128, 0).repeat_interleave(128, 1)).T


def state_update(x):
    b, c = (x[key].repeat_interleave(x["x"].shape[1] // x[key].shape[1], 1)[:, :, None] for key in "BC")
    dt = functional.softplus(x["dt"] + x["dt_bias"])[..., None]
    state = x["state"][x["state_batch_indices"]] * (dt * x["A"]).exp() + dt * x["x"][..., None] * b
    x["state"][x["state_batch_indices"]] = state
    return (state * c).sum(-1) + x["x"] * x["D"]


def paged_decode(x):
    outputs = []
    for q, pages, length in zip(x["q"], x["Req_to_tokens"], x["B_Seqlen"].tolist(), strict=True):
        used = pages[: -(-length // x["page_size"])]
        k, v = (x[key][used].flatten(0, 1)[:length].transpose(0, 1)[None] for key in ("k_buffer", "v_buffer"))
        outputs.append(functional.scaled_dot_product_attention(q[None, :, None], k, v, enable_gqa=True))
    return outputs


def chunk_output(x):
    q, k, v = (x[key].unflatten(1, (-1, 64)).transpose(2, 3) for key in "qkv")
    g = x["g"].unflatten(1, (-1, 64)).transpose(2, 3)[..., None]
    return ((q * g.exp()) @ x["h"] + (q @ k.mT * (g - g.mT).exp()).tril() @ v) * q.shape[-1] ** -0.5


# Other families and other kinds of access. They show whether a gain on the list above is general.
OTHERS = [
    Workload("merge", "L1_14", {"tokens": 128, "heads": 32, "head_size": 128}, "tokens", merge_states),
    Workload("GELU", "L2_05", {"tokens": 256, "hidden": 4096}, "tokens", gelu_and_mul),
    Workload("soft cap", "L1_13", {"rows": 8, "vocab": 256000}, "rows", soft_cap),
    Workload(
        "rotary",
        "L1_19",
        {"tokens": 256, "heads": 28, "kv_heads": 4, "head_size": 128, "section": [16, 24, 24]},
        "tokens",
        rotate,
    ),
    Workload("transposed matmul", "L2_21", {"m": 256, "n": 1024, "k": 4096}, "m", lambda x: x["a"] @ x["b"]),
    Workload("int8 matmul", "L2_17", {"m": 256, "n": 1024, "k": 2048}, "m", block_matmul),
    Workload(
        "state update",
        "L3_12",
        {"batch": 4, "heads": 64, "groups": 8, "dim": 64, "dstate": 128},
        "batch",
        state_update,
    ),
    Workload(
        "paged decode",
        "L3_18",
        {"batch": 4, "longest": 1024, "heads": 32, "kv_heads": 8, "head_dim": 128},
        "batch",
        paged_decode,
    ),
    Workload(
        "chunked linear attention",
        "L3_25",
        {
            **{"batch": 1, "longest": 512, "packed": False},
            **{"heads": 8, "key_heads": 8, "key_dim": 128, "value_dim": 128},
        },
        "batch",
        chunk_output,
    ),
    Workload(
        "cumulative sum",
        "L2_35",
        {"batch": 1, "longest": 512, "heads": 16, "channels": 128, "packed": False},
        "batch",
        lambda x: x["g"].unflatten(1, (-1, 64)).cumsum(2),
    ),
]

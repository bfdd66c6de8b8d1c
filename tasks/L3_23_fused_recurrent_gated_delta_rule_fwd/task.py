import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.activations import activations
from ascendbench.corpus.builders.delta_recurrence import (
    Recurrence,
    projections,
    slots,
    untouched,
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
    speculative: bool = False,
    decay: float = 0.1,
    gap: int = 0,
    unused: int = 0,
    spare: int = 0,
) -> Inputs:
    """The table has `spare` columns past the longest sequence, and a further row for each `unused` token."""
    inputs = projections(
        draw, batch, longest, (key_heads, key_dim), (heads, value_dim), dtype, packed, empty, norm, unused
    )
    gates = inputs["v"].shape[:3]
    columns = longest + spare
    pool = activations(
        draw, batch * columns + 1, heads * key_dim * value_dim, dtype=state_dtype, scale=0.3, pad=gap
    )
    table = slots(draw, batch * columns, padding=(empty + unused) * columns).view(-1, columns)
    return {
        **inputs,
        "g": log_decays(draw, *gates, decay=decay),
        "beta": write_strengths(draw, *gates, dtype=dtype),
        "scale": key_dim**-0.5,
        "initial_state": pool.unflatten(1, (heads, key_dim, value_dim)),
        "ssm_state_indices": table if speculative else table.squeeze(1),
        "num_accepted_tokens": draw.integers(len(table), low=1, high=columns + 1) if speculative else None,
    }


def oracle(inputs: Inputs) -> Outputs:
    rule = Recurrence(inputs, inputs["g"], inputs["beta"])
    pool = untouched(inputs["initial_state"])
    table, accepted = inputs["ssm_state_indices"], inputs["num_accepted_tokens"]
    table = table.reshape(len(table), -1)
    for n, tokens in enumerate(rule.sequences):
        state = pool.values[table[n, 0 if accepted is None else accepted[n] - 1]]
        for token, slot in zip(tokens.tolist(), table[n].tolist(), strict=False):
            state = rule.step(state, token)
            pool.values[slot], pool.defined[slot] = state, True
    return {"output": rule.specified_output, "initial_state": pool}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    output, states = kernels.fused_recurrent_gated_delta_rule_fwd(**inputs)
    return {"output": output, "initial_state": states}

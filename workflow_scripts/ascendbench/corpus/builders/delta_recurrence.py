"""The gated delta rule token by token, on states that live in an engine's pool."""

from __future__ import annotations

import math

import torch

from ascendbench.corpus.builders.chunks import sequence_lengths, token_axes
from ascendbench.corpus.builders.delta_rule import keys, l2_normalised
from ascendbench.corpus.builders.sequences import PAD_SLOT_ID
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.formulas import nbytes
from ascendbench.corpus.inputs import Inputs, Outputs, Partial


def gate_parameters(
    draw: Draw, heads: int, channels: int, dtype: torch.dtype, log_dtype: torch.dtype = torch.float32
) -> Inputs:
    return {
        "A_log": draw.uniform(heads, low=math.log(0.1), high=math.log(4), dtype=log_dtype),
        "dt_bias": draw.uniform(heads * channels, low=-3, high=0, dtype=dtype),
    }


def softplus_gate(inputs: Inputs, beta: float, threshold: float) -> torch.Tensor:
    """The log decays [tokens, heads, channels] that `a`, `dt_bias` and `A_log` stand for."""
    # The sum is rounded to fp32 so that it falls on the same side of the threshold as a port's.
    x = (inputs["a"].float() + inputs["dt_bias"].float()).double()
    rates = inputs["A_log"].double().exp().reshape(-1, 1)
    softplus = torch.nn.functional.softplus(x, beta, threshold).unflatten(-1, (len(rates), -1))
    return -rates * softplus


def projections(
    draw: Draw,
    batch: int,
    longest: int,
    key_shape: tuple[int, int],
    value_shape: tuple[int, int],
    dtype: torch.dtype,
    packed: bool,
    empty: int,
    norm: float | None,
    unused: int = 0,
) -> Inputs:
    """q, k and v of `batch` sequences. As in a captured graph, `empty` more follow, and `unused` tokens."""
    axes, cu_seqlens = token_axes(draw, batch, longest, packed)
    if cu_seqlens is not None:
        cu_seqlens = torch.cat([cu_seqlens, cu_seqlens[-1:].expand(empty)])
        axes = 1, axes[1] + unused
    return {
        "q": keys(draw, *axes, *key_shape, dtype=dtype, norm=norm),
        "k": keys(draw, *axes, *key_shape, dtype=dtype, norm=norm),
        "v": draw.normal(*axes, *value_shape, dtype=dtype),
        "cu_seqlens": cu_seqlens,
        "use_qk_l2norm_in_kernel": norm is not None,
    }


def slots(draw: Draw, count: int, padding: int = 0) -> torch.Tensor:
    """All but one of a pool of `count + 1` slots in random order, slot 0 among them, and then padding."""
    order = draw.permutation(count + 1)
    used = order[order != draw.integer(1, count + 1)]
    return torch.cat([used, used.new_full((padding,), PAD_SLOT_ID)])


def pooled_states(
    draw: Draw, inputs: Inputs, state_dtype: torch.dtype, padding: int, speculation: str | None
) -> Inputs:
    """SGLang's pool. `speculation` is "chain" or "tree", where each step's state is cached, or None."""
    sizes = sequence_lengths(inputs["v"], inputs["cu_seqlens"])
    live = len(sizes) - padding
    steps = int(sizes.max())
    state = (*inputs["v"].shape[2:], inputs["k"].shape[-1])
    pool: Inputs = {
        "initial_state_source": draw.normal(live + 1, *state, dtype=state_dtype, std=0.3),
        "initial_state_indices": slots(draw, live, padding),
        "disable_state_update": speculation is not None,
    }
    if speculation:
        pool["cache_steps"] = steps
        pool["intermediate_states_buffer"] = draw.normal(live + 1, steps, *state)
        pool["intermediate_state_indices"] = slots(draw, live, padding)
    if speculation == "tree":
        parents = draw.integers(len(sizes), steps, high=1 << 20) % torch.arange(steps).clamp(min=1)
        parents[:, 0] = -1
        pool["retrieve_parent_token"] = parents.int()
    return pool


class Recurrence:
    """A batch in float64. `g` and `beta` hold a value for each token and head, or `g` one a key channel."""

    def __init__(self, inputs: Inputs, g: torch.Tensor, beta: torch.Tensor) -> None:
        q, k, self._v = (inputs[key].double().flatten(0, 1) for key in "qkv")
        if inputs["use_qk_l2norm_in_kernel"]:
            q, k = l2_normalised(q), l2_normalised(k)
        q = q * (inputs["scale"] or q.shape[-1] ** -0.5)
        tokens, heads = self._v.shape[:2]
        self._q, self._k = (x.repeat_interleave(heads // x.shape[1], dim=1)[..., None] for x in (q, k))
        self._decay = g.double().exp().reshape(tokens, heads, -1, 1)
        self._beta = beta.double().reshape(tokens, heads, -1, 1)
        sizes = sequence_lengths(inputs["v"], inputs["cu_seqlens"]).tolist()
        self.sequences = torch.arange(sum(sizes)).split(sizes)
        self._used = torch.arange(tokens) < sum(sizes)
        self.output = torch.zeros(inputs["v"].shape, dtype=torch.float64)

    @property
    def specified_output(self) -> torch.Tensor | Partial:
        """`output`, without the tokens that belong to no sequence."""
        return self.output if self._used.all() else Partial(self.output, self._used.view(1, -1, 1, 1))

    def step(self, state: torch.Tensor, token: int) -> torch.Tensor:
        """Fills in the token's output, and returns the state [heads, K, V] after it."""
        k = self._k[token]
        state = state * self._decay[token]
        state = state + k * self._beta[token] * (self._v[token, :, None] - k.mT @ state)
        self.output.flatten(0, 1)[token] = (self._q[token].mT @ state).squeeze(1)
        return state


def untouched(pool: torch.Tensor) -> Partial:
    """A float64 copy of a pool of states [..., heads, rows, columns], of which none is written yet."""
    return Partial(
        pool.to(torch.float64, copy=True), torch.zeros(*pool.shape[:-3], 1, 1, 1, dtype=torch.bool)
    )


def pooled_recurrence(inputs: Inputs, g: torch.Tensor, beta: torch.Tensor) -> Outputs:
    """The oracle for `pooled_states`, which are stored as [heads, V, K]."""
    rule = Recurrence(inputs, g, beta)
    pool = untouched(inputs["initial_state_source"])
    outputs: Outputs = {"output": rule.specified_output}
    if not inputs["disable_state_update"]:
        outputs["initial_state_source"] = pool
    rows = [PAD_SLOT_ID] * len(rule.sequences)
    parents = inputs["retrieve_parent_token"]
    if inputs["intermediate_states_buffer"] is not None:
        cache = outputs["intermediate_states_buffer"] = untouched(inputs["intermediate_states_buffer"])
        rows = inputs["intermediate_state_indices"][: len(rows)].tolist()
    for n, (slot, row) in enumerate(zip(inputs["initial_state_indices"].tolist(), rows, strict=True)):
        state = pool.values[slot].mT if slot >= 0 else torch.zeros_like(pool.values[0].mT)
        for step, token in enumerate(rule.sequences[n].tolist()):
            if parents is not None and step and row >= 0:
                state = cache.values[row, parents[n, step]].mT
            state = rule.step(state, token)
            if row >= 0:
                cache.values[row, step], cache.defined[row, step] = state.mT, True
        if slot >= 0:
            pool.values[slot], pool.defined[slot] = state.mT, True
    return outputs


def cached_steps(v: torch.Tensor, cu_seqlens: torch.Tensor | None, rows: torch.Tensor | None) -> int:
    """How many states go to the buffer of intermediate states."""
    sizes = sequence_lengths(v, cu_seqlens)
    return 0 if rows is None else int(sizes[rows[: len(sizes)] >= 0].sum())


def used_tokens(v: torch.Tensor, cu_seqlens: torch.Tensor | None) -> int:
    """How many tokens belong to a sequence."""
    return int(sequence_lengths(v, cu_seqlens).sum())


def used_bytes(v: torch.Tensor, cu_seqlens: torch.Tensor | None, *others: torch.Tensor) -> int:
    """The bytes of `v` and of other tensors with a row for each token, without the padding."""
    return nbytes(v, *others) * used_tokens(v, cu_seqlens) // v.shape[:2].numel()


def updated_pools(inputs: Inputs) -> Outputs:
    """Those of `pooled_states` that a call with these inputs writes to."""
    written = {
        "initial_state_source": not inputs["disable_state_update"],
        "intermediate_states_buffer": inputs["intermediate_states_buffer"] is not None,
    }
    return {key: inputs[key] for key in written if written[key]}

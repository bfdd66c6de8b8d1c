"""A decode step of a delta-rule layer, whose queries, keys and values are packed into one projection."""

from __future__ import annotations

import torch

from ascendbench.corpus.builders.delta_recurrence import Recurrence, untouched
from ascendbench.corpus.builders.delta_rule import keys
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.inputs import Partial

# vLLM keeps this slot of a pool for the rows that only pad a batch.
NULL_SLOT = 0


def packed_qkv(
    draw: Draw,
    tokens: int,
    key_shape: tuple[int, int],
    value_shape: tuple[int, int],
    dtype: torch.dtype,
    norm: float,
) -> torch.Tensor:
    """[tokens, 2 * H * K + HV * V]: all queries and all keys, each about `norm` long, then all values."""
    q, k = (keys(draw, tokens, *key_shape, dtype=dtype, norm=norm) for _ in "qk")
    v = draw.normal(tokens, *value_shape, dtype=dtype)
    return torch.cat([part.flatten(1) for part in (q, k, v)], dim=1)


def unpacked_qkv(mixed: torch.Tensor, key_dim: int, heads: int, value_dim: int) -> list[torch.Tensor]:
    """q and k as [tokens, H, K], and v as [tokens, HV, V], where HV is `heads`."""
    qk, v = mixed.tensor_split([-heads * value_dim], dim=1)
    return [*qk.unflatten(1, (2, -1, key_dim)).unbind(1), v.unflatten(1, (heads, value_dim))]


def decode_pool(
    draw: Draw, live: int, padding: int, shape: tuple[int, int, int], dtype: torch.dtype
) -> tuple[torch.Tensor, torch.Tensor]:
    """A pool of states, and each token's slot. Slot 1 is always in use, and one later slot never."""
    order = 1 + draw.permutation(live + 1)
    used = order[order != draw.integer(2, live + 2)]
    slots = torch.cat([used, used.new_full((padding,), NULL_SLOT)])
    return draw.normal(live + 2, *shape, dtype=dtype, std=0.3), slots[draw.permutation(live + padding)]


def decode_step(
    mixed: torch.Tensor,
    g: torch.Tensor,
    beta: torch.Tensor,
    scale: float,
    pool: torch.Tensor,
    slots: torch.Tensor,
) -> tuple[torch.Tensor, Partial]:
    """The output [tokens, 1, HV, V], and the pool of [HV, V, K] states after one token for each slot."""
    heads, value_dim, key_dim = pool.shape[1:]
    q, k, v = (part[:, None] for part in unpacked_qkv(mixed, key_dim, heads, value_dim))
    batch = {"q": q, "k": k, "v": v, "scale": scale, "cu_seqlens": None, "use_qk_l2norm_in_kernel": True}
    rule = Recurrence(batch, g, beta)
    after = untouched(pool)
    for token, slot in enumerate(slots.tolist()):
        if slot != NULL_SLOT:
            after.values[slot] = rule.step(after.values[slot].mT, token).mT
            after.defined[slot] = True
    return rule.output, after

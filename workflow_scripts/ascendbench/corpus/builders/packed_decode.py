"""Delta-rule layers on packed batches: a decode step from one projection, and the chunks of a prefill."""

from __future__ import annotations

import math

import torch

from ascendbench.corpus.builders.chunks import Chunks, token_axes
from ascendbench.corpus.builders.delta_recurrence import Recurrence, untouched
from ascendbench.corpus.builders.delta_rule import decayed_products, keys, log_decays, write_strengths
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.formulas import cdiv
from ascendbench.corpus.inputs import Inputs, Partial

CHUNK, SUB_CHUNK = 64, 16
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
    rule, after = Recurrence(batch, g, beta), untouched(pool)
    rule.output.zero_()
    for token, slot in enumerate(slots.tolist()):
        if slot != NULL_SLOT:
            after.values[slot], after.defined[slot] = rule.step(after.values[slot].mT, token).mT, True
    return rule.output, after


def chunk_table(cu_seqlens: torch.Tensor) -> torch.Tensor:
    """`chunk_indices`: for each chunk in turn, its sequence and its number within that sequence."""
    counts = cdiv(cu_seqlens.diff(), CHUNK).tolist()
    return cu_seqlens.new_tensor([(n, chunk) for n, count in enumerate(counts) for chunk in range(count)])


def kda_prefill(
    draw: Draw, batch: int, longest: int, heads: int, key_dim: int, dtype: torch.dtype, decay: float
) -> Inputs:
    """What the chunked kernels of Kimi delta attention share. `g` is a running sum of logarithms to base 2.

    A third of the channels lose `decay` more with each token, and a third nothing more. Those keep the
    products of distant tokens large enough to be compared.
    """
    axes, cu_seqlens = token_axes(draw, batch, longest, packed=True)
    assert cu_seqlens is not None
    q, k = (keys(draw, *axes, heads, key_dim, dtype=dtype) for _ in "qk")
    steepness = decay * draw.uniform(heads, key_dim, low=-1, high=2).clamp(0, 1)
    gates = log_decays(draw, *k.shape).sub_(steepness).div_(math.log(2))
    return {
        "q": q,
        "k": k,
        "g": Chunks(k, cu_seqlens, CHUNK).cumsum(gates),
        "beta": write_strengths(draw, *axes, heads, dtype=torch.float32),
        "scale": key_dim**-0.5,
        "cu_seqlens": cu_seqlens,
        "chunk_indices": chunk_table(cu_seqlens),
    }


def kda_products(inputs: Inputs, chunks: Chunks) -> tuple[torch.Tensor, torch.Tensor]:
    """Of `kda_prefill`, as split float64 chunks: the keys' products below the diagonal, and the scores."""
    q, k, g, beta = (chunks.split(inputs[key]).double() for key in ("q", "k", "g", "beta"))
    # Only differences count, and centred on 0 even the steepest exponents fit float64.
    g = (g - g.amin(2, keepdim=True) / 2).mul_(math.log(2))
    return decayed_products(beta * k, k, g).tril_(-1), decayed_products(inputs["scale"] * q, k, g)


def sub_chunk_lags(chunks: Chunks) -> torch.Tensor:
    """[T, 1, CHUNK]: by how many sub-chunks each column of a token's row lies before the token."""
    return chunks.positions[:, None, None] // SUB_CHUNK - torch.arange(CHUNK) // SUB_CHUNK

"""Sequences cut into chunks, as the kernels of linear attention see them."""

from __future__ import annotations

import torch

from ascendbench.corpus.builders.sequences import filled, lengths, offsets
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.formulas import cdiv

CHUNK, SUB_CHUNK = 64, 16


def token_axes(
    draw: Draw, batch: int, longest: int, packed: bool
) -> tuple[tuple[int, int], torch.Tensor | None]:
    """The leading axes [B, T] and `cu_seqlens`: one row of ragged sequences, or a row for each."""
    if not packed:
        return (batch, longest), None
    cu_seqlens = offsets(lengths(draw, batch, longest))
    return (1, int(cu_seqlens[-1])), cu_seqlens


def with_padding(x: torch.Tensor, count: int) -> torch.Tensor:
    """[1, T, ...] and then `count` tokens of NaN: a batch that was padded to the size of a captured graph."""
    return torch.cat([x, x.new_full((1, count, *x.shape[2:]), torch.nan)], 1) if count else x


def sequence_lengths(x: torch.Tensor, cu_seqlens: torch.Tensor | None) -> torch.Tensor:
    """`x` is any tensor whose leading axes are [B, T]."""
    return torch.full(x.shape[:1], x.shape[1]) if cu_seqlens is None else cu_seqlens.diff().long()


class Chunks:
    """Each sequence cut into chunks of `size` tokens, of which its last may be short."""

    def __init__(self, x: torch.Tensor, cu_seqlens: torch.Tensor | None, size: int) -> None:
        sequences = [range(length, 0, -size) for length in sequence_lengths(x, cu_seqlens).tolist()]
        self.per_sequence = [len(remaining) for remaining in sequences]
        self.sizes = torch.tensor([min(left, size) for remaining in sequences for left in remaining])
        self._filled = filled(self.sizes, size)
        self._axes = x.shape[:2]

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def positions(self) -> torch.Tensor:
        """Each token's place in its chunk, which is also how many tokens precede it there."""
        return self._filled.nonzero()[:, 1]

    def split(self, x: torch.Tensor, heads: int | None = None) -> torch.Tensor:
        """[B, T, H, D] or [B, T, H] as [chunks, heads, size, D or 1], padded with zeros.

        With more `heads` than H, each head is repeated for its group. Tokens of no sequence are dropped.
        """
        tokens = x.reshape(-1, x.shape[2], x.shape[3:].numel())[: int(self.sizes.sum())]
        padded = x.new_zeros(*self._filled.shape, *tokens.shape[1:])
        padded[self._filled] = tokens
        padded = padded.transpose(1, 2)
        return padded.repeat_interleave(heads // x.shape[2], dim=1) if heads else padded

    def join(self, x: torch.Tensor) -> torch.Tensor:
        """[chunks, H, size, D] as [B, T, H, D]."""
        return x.transpose(1, 2)[self._filled].unflatten(0, self._axes)

    def last(self, x: torch.Tensor) -> torch.Tensor:
        """The last token of each chunk of [chunks, H, size, D], as [chunks, H, 1, D]."""
        return x[torch.arange(len(self)), :, self.sizes - 1].unsqueeze(2)

    def cumsum(self, x: torch.Tensor) -> torch.Tensor:
        """Running sums over the tokens, which start again with each chunk."""
        return self.join(self.split(x).cumsum(2)).view(x.shape)


def chunk_table(cu_seqlens: torch.Tensor) -> torch.Tensor:
    """`chunk_indices`: for each chunk in turn, its sequence and its number within that sequence."""
    counts = cdiv(cu_seqlens.diff(), CHUNK).tolist()
    return cu_seqlens.new_tensor([(n, chunk) for n, count in enumerate(counts) for chunk in range(count)])


def sub_chunk_lags(chunks: Chunks) -> torch.Tensor:
    """[T, 1, CHUNK]: by how many sub-chunks each column of a token's row lies before the token."""
    return chunks.positions[:, None, None] // SUB_CHUNK - torch.arange(CHUNK) // SUB_CHUNK


def earlier_columns(
    k: torch.Tensor, cu_seqlens: torch.Tensor | None, chunk_size: int = CHUNK
) -> torch.Tensor:
    """For each token, how many tokens of its chunk lie in earlier sub-chunks."""
    return Chunks(k, cu_seqlens, chunk_size).positions // SUB_CHUNK * SUB_CHUNK

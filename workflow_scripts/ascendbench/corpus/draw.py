"""The random streams from which a task builds its inputs."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
import torch

from ascendbench.common.files import digest

# When only the layout is wanted, a tensor with more elements than this is left as untouched zeros.
_BLANK_FROM = 1 << 22
# Data of that size is pieced together from windows on a pool of draws, each at a place that the seed picks.
_POOL, _WINDOW = 1 << 21, (1 << 17) + 1


class Stream:
    """NumPy's generator gives the same numbers on every platform, which torch's does not."""

    def __init__(self, seed: str) -> None:
        self._generator = np.random.default_rng(int(digest(seed), 16))

    def _tensor(
        self, shape: tuple[int, ...], dtype: torch.dtype, make: Callable[[int], np.ndarray]
    ) -> torch.Tensor:
        count = math.prod(shape)
        tensor = torch.empty(count, dtype=dtype)
        for part in tensor.split(_BLANK_FROM):
            part.copy_(torch.from_numpy(make(len(part))))
        return tensor.view(shape)

    def normal(
        self, *shape: int, dtype: torch.dtype = torch.float32, std: float = 1, mean: float = 0
    ) -> torch.Tensor:
        return self._tensor(
            shape, dtype, lambda n: self._generator.standard_normal(n, np.float32) * std + mean
        )

    def uniform(
        self, *shape: int, low: float = 0, high: float = 1, dtype: torch.dtype = torch.float32
    ) -> torch.Tensor:
        return self._tensor(
            shape, dtype, lambda n: self._generator.random(n, np.float32) * (high - low) + low
        )

    def integers(
        self, *shape: int, low: int = 0, high: int, dtype: torch.dtype = torch.int32
    ) -> torch.Tensor:
        """From `low` up to, but not including, `high`."""
        return self._tensor(shape, dtype, lambda n: self._generator.integers(low, high, n))

    def chance(self, *shape: int, p: float = 0.5) -> torch.Tensor:
        """Booleans, each true with probability `p`."""
        return self._tensor(shape, torch.bool, lambda n: self._generator.random(n, np.float32) < p)

    def permutation(self, n: int, dtype: torch.dtype = torch.int32) -> torch.Tensor:
        return torch.from_numpy(self._generator.permutation(n)).to(dtype)

    def integer(self, low: int, high: int) -> int:
        """From `low` up to, but not including, `high`."""
        return int(self._generator.integers(low, high))


class Draw(Stream):
    """The stream for data, which a port's host code never sees.

    Whatever sets a shape, a scalar or a host-readable input must come from `layout` instead: that stream
    is the same when the port is recorded and when it is replayed.
    """

    def __init__(self, layout_seed: str, data_seed: str | None) -> None:
        super().__init__(data_seed or "")
        self.layout = Stream(layout_seed)
        self._is_blank = data_seed is None

    def _tensor(
        self, shape: tuple[int, ...], dtype: torch.dtype, make: Callable[[int], np.ndarray]
    ) -> torch.Tensor:
        if (count := math.prod(shape)) <= _BLANK_FROM:
            return super()._tensor(shape, dtype, make)
        tensor = torch.from_numpy(np.zeros(count * dtype.itemsize, np.uint8)).view(dtype)
        if not self._is_blank:
            pool = super()._tensor((_POOL,), dtype, make)
            for part in tensor.split(_WINDOW):
                part.copy_(pool.narrow(0, self.integer(0, _POOL - _WINDOW), len(part)))
        return tensor.view(shape)

"""What one tiling of C[M,N] = A[M,K] @ B[K,N] costs. docs/l0-model.md has the formulas."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ascendbench.errors import TabError
from ascendbench.tuning.l0.constants import Constants

FRACTAL = 16
BLOCK_BYTES = 32
MAX_SIZE = 1 << 31

Stationarity = Literal["OS", "A", "B"]


@dataclass(frozen=True)
class Gemm:
    M: int
    N: int
    K: int
    bytes_a: int = 2
    bytes_b: int = 2
    bytes_c: int = 4
    row_align: int = FRACTAL

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value <= MAX_SIZE:
                raise TabError(f"{name} is {value}, but must be from 1 to {MAX_SIZE:,}.")

    def __str__(self) -> str:
        return f"{self.M}x{self.N}x{self.K}"


class Tile(NamedTuple):
    """A tiling is its sizes, what stays in L0 (the output, A or B), and the number of L0C buffers."""

    m: int
    n: int
    k: int
    stationarity: Stationarity = "OS"
    depth: int = 1

    def __str__(self) -> str:
        return f"{self.m}x{self.n}x{self.k} {self.stationarity} depth {self.depth}"


class Cost(NamedTuple):
    """Cycles of the L1 to L0 loads (MTE1), the cube and the drain of L0C (fixpipe), and of all together."""

    load: float
    mad: int
    drain: float
    exact_wall: float

    @property
    def wall(self) -> int:
        return math.floor(self.exact_wall + 0.5)  # round() would send halves to the even neighbour


def ceil_div(value: int, step: int) -> int:
    return -(-value // step)


def round_up(value: int, step: int) -> int:
    return ceil_div(value, step) * step


def tile_counts(gemm: Gemm, tile: Tile) -> tuple[int, int, int]:
    return ceil_div(gemm.M, tile.m), ceil_div(gemm.N, tile.n), ceil_div(gemm.K, tile.k)


def cost(gemm: Gemm, tile: Tile, constants: Constants) -> Cost:
    tiles_m, tiles_n, tiles_k = tile_counts(gemm, tile)
    tiles = tiles_m * tiles_n
    load = _load(gemm, tile, constants)
    mad = tiles * (tiles_k * constants.mad_issue_cycles + _fractal_passes(gemm, tile, constants))
    drain = tiles * _drain_of_tile(gemm, tile, constants)
    compute = max(load, mad)
    if tile.depth == 1:
        return Cost(load, mad, drain, compute + drain)
    # A second L0C buffer hides the shorter of the two, but for one tile.
    return Cost(load, mad, drain, max(compute, drain) + min(compute, drain) / tiles)


def holds_a(gemm: Gemm, tile: Tile, constants: Constants) -> bool:
    """Whether rows are the outer loop, for a tile that spans K."""
    if tile.stationarity != "OS":
        return tile.stationarity == "A"
    a_held = _load_cycles(gemm, 1, ceil_div(gemm.M, tile.m), constants)
    return a_held <= _load_cycles(gemm, ceil_div(gemm.N, tile.n), 1, constants)


def _load(gemm: Gemm, tile: Tile, constants: Constants) -> float:
    tiles_m, tiles_n, tiles_k = tile_counts(gemm, tile)
    if tile.stationarity == "OS" and tiles_k > 1:
        return _load_cycles(gemm, tiles_n, tiles_m, constants)
    if holds_a(gemm, tile, constants):
        return _load_cycles(gemm, 1, tiles_m, constants)
    return _load_cycles(gemm, tiles_n, 1, constants)


def _load_cycles(gemm: Gemm, reads_of_a: int, reads_of_b: int, constants: Constants) -> float:
    return (
        gemm.bytes_a * gemm.M * gemm.K * reads_of_a / constants.load_a_bytes_per_cycle
        + gemm.bytes_b * gemm.K * gemm.N * reads_of_b / constants.load_b_bytes_per_cycle
    )


def _fractal_passes(gemm: Gemm, tile: Tile, constants: Constants) -> int:
    """Cycles of multiplication for one output tile: one for each pass over each fractal."""
    depth = max(1, BLOCK_BYTES // gemm.bytes_a)
    passes = constants.mad_fp32_passes if gemm.bytes_a == 4 else max(1, gemm.bytes_a // 2)
    whole, tail = divmod(gemm.K, tile.k)
    along_k = whole * ceil_div(tile.k, depth) + ceil_div(tail, depth)
    return passes * ceil_div(tile.m, FRACTAL) * ceil_div(tile.n, FRACTAL) * along_k


def _drain_of_tile(gemm: Gemm, tile: Tile, constants: Constants) -> float:
    blocks = ceil_div(tile.n, max(1, BLOCK_BYTES // gemm.bytes_c))
    passes = blocks // (blocks & -blocks)  # the odd part: one pass drains any power of two of blocks
    row = max(constants.drain_row_cycles, gemm.bytes_c * tile.n / constants.drain_bytes_per_cycle)
    return constants.drain_fixed_cycles + tile.m * (row + constants.drain_pass_cycles * (passes - 1))

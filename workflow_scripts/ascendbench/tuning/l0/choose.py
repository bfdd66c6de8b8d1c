"""The legal tilings of a GEMM, best first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ascendbench.errors import TabError
from ascendbench.tuning.l0.constants import DEFAULT_ARCH, Constants, architecture, load_constants
from ascendbench.tuning.l0.model import (
    FRACTAL,
    Cost,
    Gemm,
    Stationarity,
    Tile,
    cost,
    holds_a,
    round_up,
    tile_counts,
)


class NoLegalTile(TabError):
    """No tiling meets the rules for this shape."""


@dataclass(frozen=True)
class Switches:
    """Tilings to consider beyond the output-stationary, single-buffered ones whose k divides K."""

    allow_a: bool = False
    allow_b: bool = False
    allow_dbc: bool = False
    peel: bool = False
    pad: bool = False


class Candidate(NamedTuple):
    tile: Tile
    cost: Cost


def choose(gemm: Gemm, constants: Constants, switches: Switches) -> Candidate:
    return rank(gemm, constants, switches)[0]


def rank(gemm: Gemm, constants: Constants, switches: Switches) -> list[Candidate]:
    """Every tiling considered, by wall. Among equal walls the simpler regime comes first."""
    plain, *others = _regimes(switches)
    ranked = _rank_regime(gemm, *plain, constants, switches)
    if not ranked:
        raise NoLegalTile(f"No legal L0 tile for {gemm}: {_why_none(gemm, switches)}.")
    best = ranked[0].tile
    if (best.m, best.n, best.k) == (gemm.M, gemm.N, gemm.K):
        return ranked  # it needs no tiling
    for regime in others:
        ranked += _rank_regime(gemm, *regime, constants, switches)
    return sorted(ranked, key=lambda candidate: candidate.cost.wall)


def is_legal(gemm: Gemm, tile: Tile, constants: Constants, switches: Switches) -> bool:
    return tile in _legal_tiles(gemm, tile.stationarity, tile.depth, constants, switches)


def dot_cost(
    M: int, N: int, K: int, element_bytes: int, arch: str = DEFAULT_ARCH, constants_file: Path | None = None
) -> Cost:
    """Predicted cycles of one `tl.dot` on one cube core: `.wall` in all, and each pipe's share.

    The cube works on whole fractals, so each size is first rounded up to a multiple of 16.
    """
    int32_on_a2a3 = element_bytes == 1 and architecture(arch) == "a2a3"
    M, N, K = (round_up(size, FRACTAL) for size in (M, N, K))
    gemm = Gemm(M, N, K, element_bytes, element_bytes, row_align=32 if int32_on_a2a3 else FRACTAL)
    return _best_cost(gemm, load_constants(arch, constants_file))


@lru_cache(maxsize=4096)
def _best_cost(gemm: Gemm, constants: Constants) -> Cost:
    return choose(gemm, constants, Switches(allow_a=True, allow_b=True, peel=True)).cost


def _regimes(switches: Switches) -> list[tuple[Stationarity, int]]:
    allowed: dict[Stationarity, bool] = {"OS": True, "A": switches.allow_a, "B": switches.allow_b}
    depths = (1, 2) if switches.allow_dbc else (1,)
    return [(stationarity, depth) for stationarity, on in allowed.items() if on for depth in depths]


def _rank_regime(
    gemm: Gemm, stationarity: Stationarity, depth: int, constants: Constants, switches: Switches
) -> list[Candidate]:
    def preference(candidate: Candidate) -> tuple[float, ...]:
        tile, cycles = candidate
        m, n, k = tile.m, tile.n, tile.k
        tiles_m, tiles_n, tiles_k = tile_counts(gemm, tile)
        padded_volume = (tiles_m * m) * (tiles_n * n) * (tiles_k * k)
        return cycles.wall, padded_volume, tiles_k, cycles.load, -m * n, -k, m, n

    tiles = _legal_tiles(gemm, stationarity, depth, constants, switches)
    return sorted((Candidate(tile, cost(gemm, tile, constants)) for tile in tiles), key=preference)


def _legal_tiles(
    gemm: Gemm, stationarity: Stationarity, depth: int, constants: Constants, switches: Switches
) -> Iterator[Tile]:
    def sizes(extent: int, limit: int) -> range:
        largest = round_up(extent, FRACTAL) if switches.pad else extent
        return range(FRACTAL, min(largest, limit) + 1, FRACTAL)

    # An operand that is not held is double-buffered.
    room_a = constants.l0a_bytes // (gemm.bytes_a * (1 if stationarity == "A" else 2))
    room_b = constants.l0b_bytes // (gemm.bytes_b * (1 if stationarity == "B" else 2))
    room_c = constants.l0c_bytes // (gemm.bytes_c * depth)
    if stationarity != "OS" or depth == 2:
        ks = [k for k in sizes(gemm.K, room_a // FRACTAL) if k == gemm.K]
    else:
        any_k = switches.pad or (switches.peel and gemm.K % FRACTAL == 0)
        ks = [k for k in sizes(gemm.K, room_a // FRACTAL) if any_k or gemm.K % k == 0]

    for k in ks:
        for m in sizes(gemm.M, room_a // k):
            for n in sizes(gemm.N, min(room_b // k, room_c // round_up(m, gemm.row_align))):
                tile = Tile(m, n, k, stationarity, depth)
                if depth == 1 or _inner_tiles(gemm, tile, constants) >= 2:
                    yield tile


def _inner_tiles(gemm: Gemm, tile: Tile, constants: Constants) -> int:
    """The whole tiles of the inner loop, which take turns in the L0C buffers."""
    return gemm.N // tile.n if holds_a(gemm, tile, constants) else gemm.M // tile.m


def _why_none(gemm: Gemm, switches: Switches) -> str:
    if not switches.pad and min(gemm.M, gemm.N, gemm.K) < FRACTAL:
        return f"a size is under {FRACTAL}. Turn on pad (--pad)"
    if not switches.pad and gemm.K % FRACTAL:
        return f"K is no multiple of {FRACTAL}. Turn on pad (--pad)"
    return "the smallest tile does not fit L0. Check the element sizes and the constants"

"""Reads a table of measured cycles, one tiling a row."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ascendbench.chips import Arch
from ascendbench.common.tables import Table, number, read_table, text
from ascendbench.errors import TabError
from ascendbench.tuning.l0.constants import DEFAULT_ARCH, architecture
from ascendbench.tuning.l0.model import FRACTAL, MAX_SIZE, Gemm, Tile

# In the order of a `Cost`.
QUANTITIES = ("load", "mad", "drain", "wall")
_SIZES = ("M", "N", "K", "m", "n", "k")
_ELEMENT_BYTES = ("bytes_a", "bytes_b", "bytes_c")
_DEFAULTS = {"bytes_a": 2, "bytes_b": 2, "bytes_c": 4, "stationarity": "OS", "depth": 1}
_COLUMNS = {
    **{name: number(name) for name in ("M", "N", "K", *_ELEMENT_BYTES, "depth", "dbc")},
    **{name: number(name, f"tile_{name}") for name in "mnk"},
    **{name: number(name, f"{name}_cycles") for name in QUANTITIES},
    "stationarity": text("stationarity"),
    "arch": text("arch"),
}


@dataclass(frozen=True)
class Sample:
    line: int
    gemm: Gemm
    tile: Tile
    cycles: dict[str, float]


@dataclass(frozen=True)
class Sweeps:
    """`unused_lines` are those of another architecture, or with no measurement."""

    arch: Arch
    samples: list[Sample]
    unused_lines: list[int]


def read_sweeps(path: Path, arch: str | None = None) -> Sweeps:
    """The samples for `arch`, which defaults to the one that the file names, or else to a2a3."""
    table = read_table(path, _COLUMNS)
    if missing := [name for name in _SIZES if name not in table.headings]:
        raise TabError(
            f"{path} lacks the columns {', '.join(missing)}. M, N, K is the shape; m, n, k the tile."
        )
    named = {name: architecture(name) for name in table.rows["arch"].unique() if name}
    if arch is None and len(set(named.values())) > 1:
        raise TabError(f"{path} has rows for several architectures. Choose one with --arch.")
    chosen = architecture(arch or next(iter(named), DEFAULT_ARCH))

    measured = table.rows[list(QUANTITIES)].notna().any(axis=1)
    used = measured & table.rows["arch"].map(lambda name: named.get(name, chosen) == chosen).astype(bool)
    if not used.any():
        raise TabError(f"{path} has no row for {chosen} with cycles in any of {', '.join(QUANTITIES)}.")
    rows = _checked(table, table.rows[used])
    samples = [_sample(line, row) for line, row in rows.to_dict("index").items()]
    return Sweeps(chosen, samples, table.rows.index[~used].tolist())


def _sample(line: int, row: dict[str, Any]) -> Sample:
    gemm = Gemm(*(int(row[name]) for name in ("M", "N", "K", *_ELEMENT_BYTES)))
    tile = Tile(int(row["m"]), int(row["n"]), int(row["k"]), row["stationarity"], int(row["depth"]))
    return Sample(line, gemm, tile, {name: row[name] for name in QUANTITIES if pd.notna(row[name])})


def _checked(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with defaults for the columns that the file lacks. An empty cell gets no default."""
    rows = rows.assign(**{name: value for name, value in _DEFAULTS.items() if name not in table.headings})
    if "dbc" in table.headings and "depth" not in table.headings:
        rows["depth"] = rows["dbc"] + 1
    rows["stationarity"] = rows["stationarity"].str.upper()

    for name in (*_SIZES, *_ELEMENT_BYTES):
        whole = rows[name].between(1, MAX_SIZE) & (rows[name] % 1 == 0)
        table.require(whole, f"{name} must be a whole number from 1 to {MAX_SIZE:,}")
    for name in "mnk":
        within = rows[name] < rows[name.upper()] + FRACTAL
        table.require(
            within, f"the tile's {name} exceeds the shape's {name.upper()}. Check the headings' case"
        )
    for name in QUANTITIES:
        table.require(~(rows[name] < 1), f"{name} is under one cycle. Leave it empty if it was not measured")
    table.require(rows["stationarity"].isin(["OS", "A", "B"]), "stationarity must be OS, A or B")
    table.require(rows["depth"].isin([1, 2]), "depth must be 1 or 2 (dbc 0 or 1)")
    plain = (rows["stationarity"] == "OS") & (rows["depth"] == 1)
    table.require(plain | (rows["k"] == rows["K"]), "k must equal K when A or B is held or the depth is 2")
    return rows

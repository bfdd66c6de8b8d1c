"""Joins a launch in `msprof op`'s OpBasicInfo with the metric files beside it."""

from __future__ import annotations

import math
from collections.abc import Iterable

import pandas as pd

from ascendbench.chips import Unit, chip, chip_names
from ascendbench.common.tables import Table
from ascendbench.msprof.columns import CORES, PIPES

# msprof's own limit for cores that count as balanced.
BALANCE_LIMIT = 0.1
_SECOND_WAVE = 1.5
_CORE_TYPES = {"vector": "AI_VECTOR_CORE", "cube": "AI_CORE", "mix": "MIX_AIC"}


def launch_rows(basic_info: pd.DataFrame, metrics: Iterable[Table]) -> pd.DataFrame:
    """The rows of OpBasicInfo, named as in op_summary, with the cores' counters folded in."""
    names = basic_info["name"].str.replace(r"_mix_ai[cv]$", "", regex=True)
    core_types = basic_info["op_type"].str.lower().replace(_CORE_TYPES)
    rows = basic_info.assign(name=names, op_type=names, core_type=core_types)
    # The ratios in ArithmeticUtilization share names with those of PipeUtilization, which must win.
    for table in sorted(metrics, key=lambda table: len(table.headings.keys() & set(PIPES))):
        duration, blocks = rows["duration_us"].max(), rows["blocks"].max()
        if _are_programs(table.rows, duration, blocks):
            rows = rows.assign(**_fold_programs(table.rows, duration, blocks))
        else:
            rows = rows.assign(**_fold_cores(table.rows))
    return rows


def _are_programs(rows: pd.DataFrame, duration: float, blocks: float) -> bool:
    """A row is a program. Only where each core ran one program is it a core too."""
    blocks = pd.Series([blocks, rows["block"].max() + 1]).max()
    unit: Unit = "cube" if rows["sub_block"].str.startswith("cube").any() else "vector"
    cores = [chip(name).cores(unit) for name in chip_names()]
    longest = rows[[f"{core}_time_us" for core in CORES]].max().max()
    # The file does not name its chip. Between the chips' sizes, a second wave shows in the task's duration.
    return bool(blocks > max(cores) or (blocks > min(cores) and duration > _SECOND_WAVE * longest))


def _fold_programs(programs: pd.DataFrame, duration: float, blocks: float) -> dict[str, float]:
    """The file divides a program's time on a pipe by the whole task's.

    Here it is divided by the program's own.
    """
    folded: dict[str, float] = {}
    ran = pd.Series(False, programs.index)
    for core in CORES:
        own = programs[programs[f"{core}_time_us"] > 0]
        ran[own.index] = True
        total = own[f"{core}_time_us"].sum()
        counters = own.filter(regex=f"^{core}_").mean()
        shares = [name for name in counters.index if name in PIPES or name.endswith(("_ratio", "_conflict"))]
        counters[shares] *= duration * len(own) / (total or math.nan)
        for pipe in PIPES:
            if pipe.startswith(core) and own[f"{pipe}_us"].notna().any():
                counters[pipe] = own[f"{pipe}_us"].sum() / total
        folded |= counters.rename({f"{core}_time_us": f"{core}_program_us"}).to_dict()
    # A file may hold only the last programs, and those without counters.
    folded["programs_counted"] = programs.loc[ran, "block"].nunique()
    if folded["programs_counted"] == blocks:
        folded |= {name: programs[name].sum(min_count=1) for name in ("read_kb", "write_kb")}
    return {name: value for name, value in folded.items() if pd.notna(value)}


def _fold_cores(cores: pd.DataFrame) -> dict[str, float]:
    folded = {name: cores[name].sum(min_count=1) for name in ("read_kb", "write_kb")}
    for core in CORES:
        times = cores[f"{core}_time_us"]
        longest = times.max()
        # The last cores to finish set the duration, so the counters are theirs.
        critical = cores[times >= longest * (1 - BALANCE_LIMIT)] if longest > 0 else cores
        folded |= critical.filter(regex=f"^{core}_").mean().to_dict()
        if longest > 0:
            folded[f"{core}_time_us"] = longest
            folded[f"{core}_imbalance"] = 1 - times.min() / longest
    return {name: value for name, value in folded.items() if pd.notna(value)}

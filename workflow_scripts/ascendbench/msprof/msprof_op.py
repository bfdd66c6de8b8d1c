"""Joins a launch in `msprof op`'s OpBasicInfo with the per-core metric files beside it."""

from __future__ import annotations

from collections.abc import Iterable

import pandas as pd

from ascendbench.common.tables import Table
from ascendbench.msprof.columns import CORES, PIPES

# msprof's own limit for cores that count as balanced.
BALANCE_LIMIT = 0.1
_CORE_TYPES = {"vector": "AI_VECTOR_CORE", "cube": "AI_CORE", "mix": "MIX_AIC"}


def launch_rows(basic_info: pd.DataFrame, metrics: Iterable[Table]) -> pd.DataFrame:
    """The rows of OpBasicInfo, named as in op_summary, with the cores' counters folded in."""
    names = basic_info["name"].str.replace(r"_mix_ai[cv]$", "", regex=True)
    core_types = basic_info["op_type"].str.lower().replace(_CORE_TYPES)
    rows = basic_info.assign(name=names, op_type=names, core_type=core_types)
    # The ratios in ArithmeticUtilization share names with those of PipeUtilization, which must win.
    for table in sorted(metrics, key=lambda table: len(table.headings.keys() & set(PIPES))):
        rows = rows.assign(**_fold_cores(table.rows))
    return rows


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

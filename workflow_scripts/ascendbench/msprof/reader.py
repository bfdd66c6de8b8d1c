"""Finds a profile's files and reads their rows."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ascendbench.common.tables import SUFFIXES, Table, read_table
from ascendbench.errors import TabError
from ascendbench.msprof.columns import COLUMNS, OF_LAUNCHES, OF_TOTALS, PIPE_PARTS, Kind, kind_of
from ascendbench.msprof.msprof_op import launch_rows

# One run leaves several views of the same launches. The first of these that a folder has is read.
_FILE_NAMES: dict[Kind, str] = {
    "op_summary": "op_summary",
    "kernel_details": "kernel_details",
    "msprof_op": "opbasicinfo",
    "op_statistic": "op_statistic",
}
_METRIC_FILE = re.compile(r"(?i)(pipeutilization|arithmeticutilization|memory|l2cache|resourceconflict)")


@dataclass(frozen=True)
class Profile:
    """`rows` has the columns of `columns.COLUMNS`: a row a launch, or for op_statistic a row an op type."""

    kind: Kind
    files: list[Path]
    rows: pd.DataFrame
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ProfiledLaunch:
    """`start_us` counts from 1970, so as a float it is good to 0.25 us. `msprof op` gives none."""

    name: str
    op_type: str
    core_type: str
    start_us: float | None
    duration_us: float


def read_launches(path: Path) -> list[ProfiledLaunch]:
    """Every launch in a profile, by start time. Meant for timing, so a row with no duration is an error."""
    profile = read_profile(path)
    if profile.kind == "op_statistic":
        raise TabError(f"{path} has only op_statistic totals. Single launches are in op_summary*.csv.")
    untimed = profile.rows[profile.rows["duration_us"].isna()]
    if len(untimed):
        raise TabError(f"{path}: a launch of {untimed['name'].iloc[0]} has no duration.")
    rows = profile.rows.sort_values("start_us", kind="stable")
    return [
        ProfiledLaunch(name, op_type, core_type, None if pd.isna(start) else start, duration)
        for name, op_type, core_type, start, duration in rows[list(ProfiledLaunch.__annotations__)].to_numpy()
    ]


def read_profile(path: Path) -> Profile:
    """Read a profiler's file, or the files of one kind anywhere under a folder."""
    tables = _read_folder(path) if path.is_dir() else [read_table(path, COLUMNS)]
    kind = kind_of(tables[0])
    if kind is None:
        raise TabError(_not_a_profile(tables[0]))
    if kind == "msprof_op_metrics":
        return _from_metrics(tables[0].path)

    warnings: list[str] = []
    rows = _join([_rows_of(table, kind, warnings) for table in tables], warnings)
    if rows.empty:
        raise TabError(
            f"{path} has a header but no rows: the profiler saw no kernel. Check that the program ran."
        )
    for pipe, parts in PIPE_PARTS.items():
        rows[pipe] = rows[pipe].fillna(rows[parts].sum(axis=1, min_count=1))
    if kind != "msprof_op" and len({table.path.parent for table in tables}) > 1:
        warnings.append("The files come from several runs or processes, and their launches are pooled.")
    return Profile(kind, [table.path for table in tables], rows, warnings)


def _not_a_profile(table: Table) -> str:
    needed = OF_TOTALS if "count" in table.headings else OF_LAUNCHES
    lacking = [
        " or ".join(map(repr, COLUMNS[name].headings)) for name in needed if name not in table.headings
    ]
    return (
        f"{table.path} is not an op_summary, kernel_details, op_statistic or `msprof op` table: "
        f"it has no column {', and none '.join(lacking)}."
    )


def _table_files(folder: Path, pattern: str) -> list[Path]:
    """In natural order, so that launch 10 follows launch 9. Lock files and macOS forks are left out."""
    files = (
        file
        for file in folder.glob(pattern)
        if file.suffix.lower() in SUFFIXES and not file.name.startswith((".", "~$")) and file.is_file()
    )
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file)))


def _read_folder(folder: Path) -> list[Table]:
    files = _table_files(folder, "**/*")
    named = {
        kind: [file for file in files if part in file.name.lower()] for kind, part in _FILE_NAMES.items()
    }
    kinds = [kind for kind in _FILE_NAMES if named[kind]]
    chosen = named[kinds[0]] if kinds else files
    # A workbook beside a CSV of the same name is a copy of it.
    chosen = [file for file in chosen if file.suffix != ".xlsx" or file.with_suffix(".csv") not in chosen]
    tables = [read_table(file, COLUMNS) for file in chosen]

    by_kind: dict[Kind, list[Table]] = {}
    for table in tables:
        if kind := kind_of(table):
            by_kind.setdefault(kind, []).append(table)
        elif kinds:
            raise TabError(_not_a_profile(table))
    present = {*kinds, *by_kind} - {"msprof_op_metrics"}
    if "msprof_op" in present and len(present) > 1:
        raise TabError(
            f"{folder} has output of both `msprof` and `msprof op`, whose times do not compare. "
            "Name the folder of one run."
        )
    for kind in (*_FILE_NAMES, "msprof_op_metrics"):
        if kind in by_kind:
            return by_kind[kind]
    raise TabError(
        f"{folder} has no op_summary, kernel_details, op_statistic or OpBasicInfo CSV. Read msprof's log: "
        "it can exit with 0 after a failed export, a crash or a --kernel-name that matches nothing."
    )


def _rows_of(table: Table, kind: Kind, warnings: list[str]) -> pd.DataFrame:
    rows = table.rows
    if kind == "op_statistic":
        table.require(rows["op_type"] != "", "the row has no OP Type")
        table.require((rows["count"] >= 1) & (rows["count"] % 1 == 0), "Count must be a whole number above 0")
        table.require(rows["total_us"].notna(), "the row has no Total Time(us)")
        return rows.assign(name=rows["op_type"])
    if untimed := rows.index[rows["duration_us"].isna()].tolist():
        warnings.append(f"{table.path}:{untimed[0]}: no duration, in {len(untimed)} of {len(rows)} rows.")
    if unnamed := rows.index[rows["name"] == ""].tolist():
        warnings.append(f"{table.path}:{unnamed[0]}: no name. Such rows are listed as N/A.")
        rows = rows.assign(name=rows["name"].replace("", "N/A"))
    if kind != "msprof_op":
        return rows.assign(core_type=rows["core_type"].str.upper())
    launches_here = len(rows) * len(_basic_info_files(table.path.parent))
    if launches_here > 1:
        warnings.append(
            f"{table.path.parent} has several launches, so its counters fit none of them for sure."
        )
        return launch_rows(rows, [])
    return launch_rows(rows, _metric_tables(table.path.parent))


def _basic_info_files(folder: Path) -> list[Path]:
    named = (file for file in _table_files(folder, "*") if _FILE_NAMES["msprof_op"] in file.name.lower())
    return [file for file in named if file.suffix.lower() == ".csv"]


def _metric_tables(folder: Path) -> list[Table]:
    return [read_table(file, COLUMNS) for file in _table_files(folder, "*") if _METRIC_FILE.match(file.name)]


def _from_metrics(file: Path) -> Profile:
    """A metric file names no kernel and has no duration: both are in the OpBasicInfo beside it."""
    for sibling in _basic_info_files(file.parent):
        if kind_of(read_table(sibling, COLUMNS)) == "msprof_op":
            return read_profile(sibling)
    table = read_table(file, COLUMNS)
    if table.rows.empty:
        raise TabError(f"{file} has a header but no rows.")
    unnamed = table.rows.head(1).assign(name=file.stem)
    rows = launch_rows(unnamed, [table]).reset_index(drop=True)
    warning = f"There is no OpBasicInfo*.csv beside {file}, so the kernel's name and duration are unknown."
    return Profile("msprof_op", [file], rows, [warning])


def _join(parts: list[pd.DataFrame], warnings: list[str]) -> pd.DataFrame:
    """Exporting a run twice leaves two files with the same launches, which must count once."""
    rows = pd.concat(parts, keys=range(len(parts)), names=["file", "line"]).reset_index()
    if len(parts) > 1:
        launches = rows.groupby(["device", "name", "start_us", "duration_us"])
        repeated = launches["file"].transform("min") < rows["file"]
        if repeated.any():
            warnings.append(f"{repeated.sum()} rows repeat those of another file, and count once.")
        rows = rows[~repeated]
    return rows.drop(columns=["file", "line"]).reset_index(drop=True)

"""Reads a table as tools write it and as spreadsheets save it again: CSV in its dialects, or .xlsx."""

from __future__ import annotations

import csv
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from ascendbench.common.numerals import decimal_mark, to_number
from ascendbench.common.textfiles import read_text
from ascendbench.errors import TabError

SUFFIXES = (".csv", ".tsv", ".xlsx")
MAX_TABLE_BYTES = 1 << 30
_HEADER_SEARCH_ROWS = 30
_MISSING = {"", "n/a", "na", "nan", "-"}
_TOTALS = {"total", "totals", "grand total", "合计", "总计"}
_REMARKS = ("#", "```")
_NO_DATA = re.compile(r"\s*([(\[]?([uµμ]s|cycles|%|-)[)\]]?)?\s*")  # blank, or from a row of units
_NOT_PRINTED = re.compile(r"\x1b\[[0-9;]*m|[\u200b\ufeff]")

_Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Column:
    """The headings that a column goes by. A numeric column holds numbers of 0 or more."""

    headings: tuple[str, ...]
    numeric: bool


def text(*headings: str) -> Column:
    return Column(headings, numeric=False)


def number(*headings: str) -> Column:
    return Column(headings, numeric=True)


@dataclass(frozen=True)
class Table:
    """`rows` is indexed by line and has every column asked for, a missing cell being NaN or "".

    `headings` has only the columns that the file holds, each with the heading that it matched.
    """

    path: Path
    rows: pd.DataFrame
    headings: dict[str, str]

    def require(self, valid: pd.Series, problem: str) -> None:
        """Stop at the first row that is not valid."""
        if not valid.all():
            raise TabError(f"{self.path}:{valid.idxmin()}: {problem}.")


def read_table(path: Path, columns: Mapping[str, Column]) -> Table:
    """Read the named columns, wherever their header is. With none of them in the file, the table is empty."""
    try:
        return _read_table(path, columns)
    except csv.Error as error:
        raise TabError(f"{path} is not valid CSV: {error}.") from None


def _read_table(path: Path, columns: Mapping[str, Column]) -> Table:
    header: list[str] = []
    found: list[tuple[int, str, str]] = []
    body: Iterable[_Row] = ()
    separator = ","
    for candidate, rows in _sheets(path) if path.suffix.lower() == ".xlsx" else _dialects(path):
        top = list(islice(rows, _HEADER_SEARCH_ROWS))
        for index, (_, cells) in enumerate(top):
            matches = list(_match_headings(cells, columns))
            if len(matches) > len(found):
                header, found, separator = cells, matches, candidate
                body = chain(top[index + 1 :], rows)

    headings: dict[str, str] = {}
    for _, name, heading in found:
        if name in headings:
            raise TabError(f"{path} has the column {heading!r} twice. Remove or rename one.")
        headings[name] = heading
    kept = {line: [cells[at] for at, _, _ in found] for line, cells in _data_rows(path, header, body)}
    kept = {line: cells for line, cells in kept.items() if not all(map(_NO_DATA.fullmatch, cells))}
    cells_read = pd.DataFrame(list(kept.values()), index=list(kept), columns=list(headings), dtype=object)
    return Table(path, _parse_cells(path, cells_read, columns, separator), headings)


def _dialects(path: Path) -> Iterator[tuple[str, Iterator[_Row]]]:
    """The file's rows under each separator. The header tells which is right."""
    content = read_text(path, MAX_TABLE_BYTES)
    if not content.strip():
        raise TabError(f"{path} is empty.")
    lines = content.split("\n")
    for separator in ",;\t":
        yield separator, _csv_rows(lines, separator)


def _csv_rows(lines: list[str], separator: str) -> Iterator[_Row]:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, cells) for cells in reader)


def _sheets(path: Path) -> Iterator[tuple[str, Iterator[_Row]]]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # about styles, which are not read
            sheets = pd.read_excel(
                path, sheet_name=None, header=None, dtype=str, na_filter=False, engine="openpyxl"
            )
    except Exception as error:  # a damaged workbook fails in the zip, XML or openpyxl layer
        raise TabError(f"Cannot read {path} as a workbook: {error}. Save it as CSV.") from error
    for sheet in sheets.values():
        yield ",", enumerate(sheet.fillna("#ERROR").to_numpy().tolist(), start=1)


def _clean(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", _NOT_PRINTED.sub("", cell)).split())


def _loose(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower().replace("μ", "u"))


def _match_headings(cells: list[str], columns: Mapping[str, Column]) -> Iterator[tuple[int, str, str]]:
    """Position, name and heading of each known column. Case and punctuation count only to break a tie."""
    known: dict[str, list[tuple[str, str]]] = {}
    for name, column in columns.items():
        for heading in column.headings:
            known.setdefault(_loose(heading), []).append((name, heading))
    for position, cell in enumerate(map(_clean, cells)):
        alike = known.get(_loose(cell), [])
        for name, heading in alike:
            if len(alike) == 1 or heading == cell:
                yield position, name, heading


def _data_rows(path: Path, header: list[str], rows: Iterable[_Row]) -> Iterator[_Row]:
    """Leave out blank rows, remarks, totals and the repeated headers of files joined together."""
    width = max((index + 1 for index, cell in enumerate(header) if cell.strip()), default=0)
    for line, cells in rows:
        first = next(filter(None, map(str.strip, cells)), "")
        is_remark = first.startswith(_REMARKS) and not any(cells[width - 1 :])
        if not first or is_remark or first.lower().rstrip(":") in _TOTALS or cells[1:] == header[1:]:
            continue
        if len(cells) < width or any(map(str.strip, cells[len(header) :])):
            raise TabError(
                f"{path}:{line}: the row has {len(cells)} cells, but the header has {width}. "
                "The file may be cut short, or a value with a separator in it may lack quotes."
            )
        yield line, cells


def _parse_cells(
    path: Path, cells: pd.DataFrame, columns: Mapping[str, Column], separator: str
) -> pd.DataFrame:
    # Profiles repeat few values in many rows, so each distinct cell is parsed once.
    values: dict[str, dict[str, str]] = {}
    for name in cells:
        cleaned = ((cell, _clean(cell)) for cell in cells[name].unique())
        values[name] = {cell: "" if value.lower() in _MISSING else value for cell, value in cleaned}
    numerals = [value for name in cells if columns[name].numeric for value in values[name].values()]
    mark = decimal_mark(path, numerals, separator)

    parsed = {}
    for name, column in columns.items():
        if name not in cells:
            parsed[name] = pd.Series(math.nan if column.numeric else "", index=cells.index)
        elif not column.numeric:
            parsed[name] = cells[name].map(values[name]).astype(str)
        else:
            parsed[name] = _numbers(path, column, cells[name], values[name], mark)
    return pd.DataFrame(parsed)


def _numbers(path: Path, column: Column, cells: pd.Series, cleaned: dict[str, str], mark: str) -> pd.Series:
    numbers = {cell: to_number(value, mark) for cell, value in cleaned.items()}
    for cell, result in numbers.items():
        if result is None:
            raise TabError(
                f"{path}:{(cells == cell).idxmax()}: {column.headings[0]} is "
                f"{cleaned[cell][:40]!r}, but a number of 0 or more is needed."
            )
    return cells.map(numbers).astype(float)

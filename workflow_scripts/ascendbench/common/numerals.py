"""Reads the numbers of a table, whichever marks it has for decimals and thousands."""

from __future__ import annotations

import math
import re
from pathlib import Path

from ascendbench.errors import TabError

# A spreadsheet leaves a longer number, such as a start time, as text with its own decimal mark.
_SPREADSHEET_DIGITS = 15
_NUMBER_BY_DECIMAL_MARK = {
    mark: re.compile(
        rf"\+?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}(?P<gap>[{group} '’])\d{{3}}((?P=gap)\d{{3}})*)"
        rf"([{mark}]\d*)?([eE][-+]?\d+)?( ?%)?",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}


def decimal_mark(path: Path, numerals: list[str], separator: str) -> str:
    """Tell 1.234 from 1,234 by the numbers that can be read in only one way."""
    by_reading: dict[str, list[str]] = {"": [], ".": [], ",": [], ".,": []}
    for numeral in numerals:
        if ("." in numeral or "," in numeral) and sum(map(str.isdigit, numeral)) <= _SPREADSHEET_DIGITS:
            marks = "".join(mark for mark, form in _NUMBER_BY_DECIMAL_MARK.items() if form.fullmatch(numeral))
            by_reading[marks].append(numeral)
    points, commas, doubtful = by_reading["."], by_reading[","], by_reading[".,"]
    if points and commas:
        raise TabError(
            f"{path} mixes numbers like {points[0]!r} and {commas[0]!r}. A spreadsheet may have taken "
            "decimal points for thousands marks: use the original file."
        )
    mark, group = (",", ".") if commas else (".", ",")
    if separator == ";" and not (points or commas):
        unsettled = doubtful
    elif any(group in numeral for numeral in points + commas) or (separator == "," and points):
        unsettled = []
    else:
        # A wrong guess is a factor of 1000, and nothing shows that this file marks thousands.
        unsettled = [numeral for numeral in doubtful if group in numeral]
    if unsettled:
        raise TabError(
            f"{path}: {unsettled[0]!r} may have a decimal mark or a thousands mark. "
            "Save the file with commas between cells, decimal points and no thousands marks."
        )
    return mark


def to_number(numeral: str, usual_mark: str) -> float | None:
    if not numeral:
        return math.nan
    mark = next(
        (one for one in (usual_mark, ".", ",") if _NUMBER_BY_DECIMAL_MARK[one].fullmatch(numeral)), None
    )
    if mark is None:
        return None
    value = float(re.sub(rf"[^-+\deE{mark}]", "", numeral).replace(",", "."))
    if math.isinf(value):
        return None
    return value / 100 if numeral.endswith("%") else value

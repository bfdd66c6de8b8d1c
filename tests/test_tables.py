import math

import pandas as pd
import pytest

from ascendbench.common.tables import number, read_table, text
from ascendbench.errors import TabError

COLUMNS = {"name": text("Op Name"), "us": number("Duration(us)"), "absent": number("Absent")}
PLAIN = "Op Name,Duration(us)\nadd,1234.5\nmul,0.25\n"


@pytest.fixture
def read(tmp_path):
    def read(content, columns=COLUMNS):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, columns)

    return read


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace("\n", ",\n"),
        PLAIN.replace("(us)\n", "(us)\n,us\n"),
        PLAIN + ",\n\nTotal,1234.75\n",
        "sep=;\nOp Name;Duration(us)\nadd;1.234,5\nmul;0,25\n",
        "Op Name;Duration(us)\nadd;1\xa0234,5\nmul;2,5E-1\n",
        'Op Name,Duration(us)\nadd,"1,234.5\t"\n mul ,25%\n',
        "性能,\n\nNote, DURATION （µs）, op_name\nx, 1234.5, add\n# a remark\ny, .25, mul\n".encode(
            "gb18030"
        ),
        "Op Name,Duration(us)\nadd,1234.5\nOp Name,Duration(us)\nmul,0.25",
    ],
)
def test_resaved_forms_read_alike(read, content):
    rows = read(content).rows
    assert rows[["name", "us"]].to_numpy().tolist() == [["add", 1234.5], ["mul", 0.25]]


def test_a_start_time_keeps_its_point_among_decimal_commas(read):
    rows = read(
        "Start;us\n1700000000000000.500\t;306,968\n1700000000000400.500\t;0,5\n",
        {"start": number("Start"), "us": number("us")},
    ).rows
    assert rows.loc[2].tolist() == [1700000000000000.5, 306.968]


def test_a_space_between_thousands_settles_the_decimal_mark(read):
    assert read("Op Name;Duration(us)\nadd;1 580,312\n").rows["us"].tolist() == [1580.312]


def test_a_workbook_is_read_from_the_sheet_that_has_the_table(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Notes": ["x"]}).to_excel(book, sheet_name="notes")
        pd.DataFrame({"Op Name": ["add", "mul"], "Duration(us)": [1.234, None]}).to_excel(
            book, sheet_name="ops"
        )
    rows = read_table(path, COLUMNS).rows
    assert rows["us"].fillna(-1).to_dict() == {2: 1.234, 3: -1}


def test_a_damaged_workbook_is_named(tmp_path):
    (tmp_path / "book.xlsx").write_text(PLAIN)
    with pytest.raises(TabError, match=r"book\.xlsx as a workbook"):
        read_table(tmp_path / "book.xlsx", COLUMNS)


def test_missing_cells_and_columns_are_nan(read):
    table = read("Op Name,Duration(us)\nN/A,NA\n")
    assert table.headings == {"name": "Op Name", "us": "Duration(us)"}
    name, duration, absent = table.rows.loc[2]
    assert name == "" and math.isnan(duration) and math.isnan(absent)


def test_case_tells_apart_headings_that_differ_only_by_it(read):
    rows = read("m,M\n16,64\n", {"M": number("M"), "m": number("m")}).rows
    assert rows.loc[2].to_dict() == {"M": 64, "m": 16}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (PLAIN + "div,about 3\n", r":4: Duration\(us\) is 'about 3'"),
        (PLAIN + "div,-3\n", ":4: .* '-3'"),
        (PLAIN + "div,1e999\n", ":4: .* '1e999'"),
        (PLAIN + "div", ":4: the row has 1 cells"),
        (PLAIN + "div,3,5\n", ":4: the row has 3 cells"),
        ("Op Name;Duration(us)\nadd;1.234\n", "decimal mark or a thousands mark"),
        ("Op Name;Duration(us)\nadd;56,480\nmul;0.5\n", "'56,480' may have a decimal mark"),
        ("Op Name;Duration(us)\nadd;1.580.312\nmul;0.48\n", "mixes numbers"),
        ("Op Name,Duration(us),Duration(us)\nadd,1,2\n", "twice"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(read, content, message):
    with pytest.raises(TabError, match=message):
        read(content)

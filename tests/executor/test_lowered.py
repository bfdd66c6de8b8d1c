"""A few rows of `snakemake lowered`, which holds the Ascend dialect to the compiler's own IR."""

import json
import platform
import subprocess
import sys

import pytest

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="The lowered IR is built for x86-64."),
]

ROWS = {
    "bfloat16: r = x * y + z": "equal",
    "bfloat16: r = x; for _ in range(n): r += y": "equal",
    "bool: tl.sum(p, 1)[:, None]": "equal",
    "large int32: w // y": "equal",
    "store at i if (i < n) & (j > 4)": "equal",
    "load at n + 1 if n < 3": "equal",
    "a dot": "rounding",
    "a gather with a range that starts at 8": "known",
}
# A process can hold only one Triton.
SCRIPT = """
import sys
from ascendbench.lowered import known, subjects, table
from ascendbench.settings import load_settings
from ascendbench.toolchain.installation import Toolchain
from ascendbench.ttir import dialect

run = subjects.Subjects(load_settings(), Toolchain.pinned())
run.table(row for row in table.rows() if row.name in sys.argv)
dialect.widen = lambda module: None
body = "i = tl.arange(0, 256); x = tl.load(a + i); tl.store(out + i, x * x * x)"
run.table([table.Row("unwidened", "bfloat16", body, "bfloat16")])
for launch in run.results().launches:
    print(known.explained(launch).model_dump_json())
"""


def test_the_executor_agrees_with_the_compiler_and_a_missed_rounding_would_show():
    output = subprocess.check_output([sys.executable, "-c", SCRIPT, *ROWS], text=True)
    found = {item["subject"]: item["agreement"] for item in map(json.loads, output.splitlines())}
    assert found == ROWS | {"unwidened": "different"}

"""The schema of `lowered.json`: the executor against the IR that Huawei's compiler emits."""

from __future__ import annotations

from collections import Counter
from typing import Literal

from ascendbench.common.models import Model

# `rounding`: no further apart than the order of a sum, or the last digit of a function, puts them.
# `known`: different, for a reason in `lowered/known.py`. `not_run`: either side cannot run it.
Agreement = Literal["equal", "rounding", "known", "different", "not_run"]


class Compared(Model):
    """One launch, of a kernel that no earlier one had."""

    # A task, or a row of the table.
    subject: str
    kernel: str
    agreement: Agreement
    detail: str = ""
    # The kinds of TTIR op in it.
    ops: list[str] = []


class Comparisons(Model):
    schema_version: Literal[1] = 1
    launches: list[Compared]

    def summary(self) -> str:
        counts = Counter(launch.agreement for launch in self.launches)
        compared = [launch for launch in self.launches if launch.agreement != "not_run"]
        subjects = {launch.subject for launch in compared}
        ops = {op for launch in compared for op in launch.ops}
        return (
            f"{len(compared)} kernels of {len(subjects)} subjects, with {len(ops)} kinds of op: "
            f"{counts['equal']} equal, {counts['rounding']} equal but for rounding, "
            f"{counts['known']} different for a known reason, {counts['different']} unexplained. "
            f"{counts['not_run']} more cannot run."
        )

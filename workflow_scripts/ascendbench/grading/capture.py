"""Says whether an engine could capture a port in a graph."""

from __future__ import annotations

import re

from ascendbench.corpus.spec import TaskSpec
from ascendbench.schemas.findings import Finding
from ascendbench.submissions.layout import SOLUTION
from ascendbench.trace.model import Trace

_ADVICE = "No graph can capture that. Size the grid from shapes, and load the values in the kernel."
_PRINTS = (
    "the host prints a tensor's values, which makes it wait for the card. No graph can capture that. "
    "A grade has no values to show here: use `tab exec` to see them, and remove the line before you ship."
)


def capture_findings(spec: TaskSpec, trace: Trace) -> list[Finding]:
    """A read that the task imposes, to size an output, is let be."""
    sizing = {
        name
        for output in spec.outputs.values()
        for name in re.findall(r"(\w+)\b(?!\.shape)", output.shape or "")
    }
    reads = {key: line for case in reversed(trace.cases) for key, line in case.device_reads.items()}
    findings = [
        _warning(f"the host reads the values of {key}, which live on the device in serving. {_ADVICE}", line)
        for key, line in reads.items()
        if key in spec.inputs and key not in sizing
    ]
    prints = [case.prints_data_at for case in trace.cases if case.prints_data_at]
    return findings + [_warning(_PRINTS, line) for line in prints[:1]]


def _warning(message: str, line: int | None) -> Finding:
    return Finding(kind="not_capturable", severity="warning", message=message, file=SOLUTION, line=line)

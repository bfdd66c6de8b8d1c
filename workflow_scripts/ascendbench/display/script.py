"""What `tab exec` says once the script has ended."""

from __future__ import annotations

import signal
from collections import Counter
from collections.abc import Iterator

from ascendbench.scripts.report import LaunchReport, ScriptReport

_MOST_UNCHECKED = 3
_KILLED = 128 + signal.SIGKILL


def prediction_lines(report: ScriptReport) -> Iterator[str]:
    """A line for each distinct launch."""
    for line, count in Counter(map(_prediction, report.launches)).items():
        yield line if count == 1 else f"{line} ({count} launches)"


def ending_lines(report: ScriptReport) -> Iterator[str]:
    for reason in report.unchecked[:_MOST_UNCHECKED]:
        yield f"not checked: {reason}"
    if more := report.unchecked[_MOST_UNCHECKED:]:
        yield f"not checked: the values at {len(more)} more places."
    for finding in report.findings:
        yield f"{finding.severity}: {finding} [{finding.kind}]"
    for fault in report.faults:
        yield f"inconclusive: {fault}"
    if report.script_exit_code == _KILLED:
        yield "The script was killed, perhaps for lack of memory. See tests.max_tensor_mib and --no-run."
    known = sum(finding.excuse == "baseline" for finding in report.excused)
    counts = {"waived": len(report.excused) - known, "in the baseline": known}
    if report.excused:
        parts = " and ".join(f"{count} {how}" for how, count in counts.items() if count)
        yield f"Findings that do not count: {parts}."


def _prediction(launch: LaunchReport) -> str:
    time = "no prediction" if launch.predicted_us is None else f"predicted {launch.predicted_us:,.1f} us"
    constexprs = "".join(f", {name}={value}" for name, value in launch.constexprs.items())
    return f"{time}: {launch.kernel}, grid {launch.grid}{constexprs}"

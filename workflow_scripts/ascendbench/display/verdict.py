"""A verdict on a terminal."""

from __future__ import annotations

from rich.console import Console
from rich.text import Text

from ascendbench.display.measurement import lines_of
from ascendbench.display.prediction import prediction_lines
from ascendbench.schemas.verdict import Verdict

OUTCOME_STYLES = {"passed": "green", "rejected": "red", "inconclusive": "yellow"}


def show(verdict: Verdict) -> None:
    console = Console(highlight=False, soft_wrap=True, markup=False, emoji=False)
    results = verdict.shape_results + verdict.performance_results
    for result in results:
        mark = Text("ok  ", "green") if result.correctness_passed else Text("FAIL", "red")
        tried = f" ({result.configurations} configurations)" if result.configurations > 1 else ""
        tried = f" ({result.sampled})" if result.sampled else tried
        console.print(Text.assemble("  ", mark, f"  {result.shape_id}{tried}"))
    for line in prediction_lines(verdict.predictions):
        console.print(line)
    if verdict.profile:
        console.print("\n".join(lines_of(verdict.profile)))
    if verdict.output:
        console.print("What the host code printed last:", style="bold")
        console.print("\n".join(verdict.output.splitlines()[-20:]))
    for finding in verdict.findings:
        style = "red" if finding.severity == "error" else "yellow"
        console.print(Text.assemble((f"{finding.severity} [{finding.kind}] ", style), str(finding)))
    passed = sum(result.correctness_passed for result in results)
    details = f"correctness {verdict.correctness_status}, {passed} of {len(results)} cases"
    if not verdict.shape_results:
        details = "no case was run"
    if verdict.quick:
        details += " (quick: the performance cases were not run)"
    outcome = Text(verdict.outcome.upper(), f"bold {OUTCOME_STYLES[verdict.outcome]}")
    console.print(
        Text.assemble(outcome, f" {verdict.task_id}: {details}; {verdict.soc} {verdict.ascend_status}.")
    )

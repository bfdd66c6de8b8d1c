"""A verdict on a terminal."""

from __future__ import annotations

from rich.console import Console
from rich.text import Text

from ascendbench.common.messages import printable
from ascendbench.display.measurement import lines_of
from ascendbench.display.prediction import prediction_lines
from ascendbench.releases import PINNED
from ascendbench.schemas.verdict import ShapeResult, Verdict

OUTCOME_STYLES = {"passed": "green", "rejected": "red", "inconclusive": "yellow"}
# Of each kind of print. `--case` shows all that the verdict has.
_MOST_LINES = 20


def show(verdict: Verdict) -> None:
    console = Console(highlight=False, soft_wrap=True, markup=False, emoji=False)
    results = verdict.shape_results + verdict.performance_results
    for result in results:
        _show_case(console, result)
    for line in prediction_lines(verdict.predictions):
        console.print(line)
    if verdict.profile:
        console.print("\n".join(lines_of(verdict.profile)))
    _show_printed(console, verdict)
    if verdict.output and not verdict.printed:
        console.print("What the host code printed last:", style="bold")
        console.print("\n".join(verdict.output.splitlines()[-_MOST_LINES:]))
    for finding in verdict.findings:
        style = "red" if finding.severity == "error" else "yellow"
        console.print(Text.assemble((f"{finding.severity} [{finding.kind}] ", style), str(finding)))
    console.print(_conclusion(verdict, results))


def _show_case(console: Console, result: ShapeResult) -> None:
    mark = Text("ok  ", "green") if result.correctness_passed else Text("FAIL", "red")
    name = result.shape_id
    if result.sampled:
        name += f" ({result.sampled})"
    elif result.configurations > 1:
        name += f" ({result.configurations} configurations)"
    console.print(Text.assemble("  ", mark, f"  {name}"))
    if result.shapes:
        console.print("        " + ", ".join(f"{key}: {shape}" for key, shape in result.shapes.items()))


def _conclusion(verdict: Verdict, results: list[ShapeResult]) -> Text:
    passed = sum(result.correctness_passed for result in results)
    details = f"correctness {verdict.correctness_status}, {passed} of {len(results)} cases"
    if not results:
        details = "no case was run"
    if verdict.only_case:
        details += f" (only {verdict.only_case} was run)"
    elif verdict.quick:
        details += " (quick: the performance cases were not run)"
    outcome = Text(verdict.outcome.upper(), f"bold {OUTCOME_STYLES[verdict.outcome]}")
    target = f"{verdict.soc} {verdict.ascend_status}{for_release(verdict.release, verdict.emulated)}"
    return Text.assemble(outcome, f" {verdict.task_id}: {details}; {target}.")


def for_release(release: str, emulated: bool) -> str:
    if release == PINNED:
        return ""
    return f" for triton-ascend {release} ({'emulated' if emulated else 'installed'})"


def _show_printed(console: Console, verdict: Verdict) -> None:
    """Of one case: the first that failed and printed, or else the first that printed."""
    failed = {result.shape_id for result in verdict.shape_results if not result.correctness_passed}
    cases = [item.case for item in verdict.printed if item.case]
    case = next((case for case in cases if case in failed), cases[0] if cases else "")
    for item in verdict.printed:
        if item.case in ("", case):
            lines = [printable(line, keep_spaces=True) for line in item.text.splitlines()]
            if item.source == "static_print":
                lines = list(dict.fromkeys(lines))
            if len(lines) > _MOST_LINES and not verdict.only_case:
                lines[_MOST_LINES:] = [f"[`--case {case or 'ID'}` shows more.]"]
            title = f"{item.source}, in case {item.case}" if item.case else item.source
            console.print(f"{title}:", style="bold")
            console.print("\n".join(f"  {line}" for line in lines))

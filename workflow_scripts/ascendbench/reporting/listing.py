"""Source code as numbered lines, each with its findings and its share of the predicted time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, String

from ascendbench.schemas.findings import Finding
from ascendbench.schemas.prediction import CasePrediction

_CLASSES = {Comment: "c", Keyword: "k", Name.Decorator: "k", String: "s", Number: "n"}
_CONTEXT = 3
# The shares of the time at which a line's shade deepens. Lines under the second are left out of `hottest`.
_SHADES = (0, 0.05, 0.15, 0.4)


@dataclass
class Line:
    number: int
    # Runs of plain text, each with its CSS class. The template escapes them.
    spans: list[tuple[str, str]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    # By limit: its share of a case's predicted time, averaged over the cases.
    limits: dict[str, float] = field(default_factory=dict)

    def add(self, style: str, text: str) -> None:
        """Text in the style of the last span joins that span."""
        if self.spans:
            last_style, last_text = self.spans[-1]
            if last_style == style:
                self.spans[-1] = (style, last_text + text)
                return
        self.spans.append((style, text))

    @property
    def share(self) -> float:
        return sum(self.limits.values())

    @property
    def limit(self) -> str:
        return max(self.limits, key=self.limits.__getitem__)

    @property
    def shade(self) -> int:
        return sum(self.share > least for least in _SHADES)


def listing(
    source: str, name: str, findings: Sequence[Finding], predictions: Sequence[CasePrediction] = ()
) -> list[Line]:
    lines = _highlighted(source)
    for finding in sorted(findings, key=lambda finding: finding.severity):
        if finding.file == name and finding.line and 1 <= finding.line <= len(lines):
            lines[finding.line - 1].findings.append(finding)
    priced = [(case.lines, case.predicted_us) for case in predictions if case.predicted_us]
    for parts, total in priced:
        for part in parts:
            if part.file == name and part.line and 1 <= part.line <= len(lines):
                limits = lines[part.line - 1].limits
                limits[part.limit] = limits.get(part.limit, 0) + part.us / total / len(priced)
    return lines


def _highlighted(source: str) -> list[Line]:
    lines = [Line(1)]
    for kind, text in PythonLexer(stripnl=False, ensurenl=False).get_tokens(source.removesuffix("\n")):
        style = next((style for family, style in _CLASSES.items() if kind in family), "")
        first, *others = text.split("\n")
        lines[-1].add(style, first)
        for piece in others:
            lines.append(Line(len(lines) + 1, [(style, piece)]))
    return lines


def excerpt(lines: Sequence[Line]) -> list[Line]:
    """The lines that have a finding, and those around them."""
    return _around(lines, lambda line: bool(line.findings), _CONTEXT)


def hottest(lines: Sequence[Line]) -> list[Line]:
    return _around(lines, lambda line: line.shade > 1, 1)


def _around(lines: Sequence[Line], is_marked: Callable[[Line], bool], reach: int) -> list[Line]:
    marked = [line.number for line in lines if is_marked(line)]
    return [line for line in lines if any(abs(line.number - number) <= reach for number in marked)]

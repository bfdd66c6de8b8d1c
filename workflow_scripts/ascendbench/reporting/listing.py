"""Source code as numbered lines, each with its findings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, String

from ascendbench.schemas.findings import Finding

_CLASSES = {Comment: "c", Keyword: "k", Name.Decorator: "k", String: "s", Number: "n"}
_CONTEXT = 3


@dataclass
class Line:
    number: int
    # Runs of plain text, each with its CSS class. The template escapes them.
    spans: list[tuple[str, str]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


def listing(source: str, name: str, findings: Sequence[Finding]) -> list[Line]:
    lines = [Line(1)]
    for kind, text in PythonLexer(stripnl=False, ensurenl=False).get_tokens(source.removesuffix("\n")):
        style = next((style for family, style in _CLASSES.items() if kind in family), "")
        for index, piece in enumerate(text.split("\n")):
            if index:
                lines.append(Line(len(lines) + 1))
            spans = lines[-1].spans
            spans.append((style, spans.pop()[1] + piece if spans and spans[-1][0] == style else piece))
    for finding in findings:
        if finding.file == name and finding.line and 1 <= finding.line <= len(lines):
            lines[finding.line - 1].findings.append(finding)
    return lines


def excerpt(lines: Sequence[Line]) -> list[Line]:
    """The lines that have a finding, and those around them."""
    marked = [line.number for line in lines if line.findings]
    return [line for line in lines if any(abs(line.number - number) <= _CONTEXT for number in marked)]

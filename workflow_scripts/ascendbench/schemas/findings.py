"""One thing that is wrong with a port, or worth its author's attention."""

from __future__ import annotations

import re
from typing import Literal

from ascendbench.common.models import Model

# The kind of a failure that is ours: the release has something that its emulation lacks.
NOT_EMULATED = "not_emulated"


class Finding(Model):
    kind: str
    severity: Literal["error", "warning"] = "error"
    message: str
    file: str | None = None
    line: int | None = None

    @property
    def case(self) -> str | None:
        """The id of the case that its message starts with."""
        named = re.match(r"case ([^\s:]+)", self.message)
        return named[1] if named else None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        return f"{place}: {self.message}" if place else self.message


class FindingError(Exception):
    """Stops the work in hand because of a fault in the kernel or its host code."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.finding = finding


class NotEmulated(FindingError):
    """Stops host code or the front end. Whoever reads the finding makes the result inconclusive."""

    @staticmethod
    def of(what: str, release: str) -> NotEmulated:
        message = (
            f"{what} cannot be emulated for triton-ascend {release}. "
            "Set toolchain.path to an installation of that release."
        )
        return NotEmulated(Finding(kind=NOT_EMULATED, message=message))


def unique(findings: list[Finding]) -> list[Finding]:
    """The first finding of each kind at each place: one fault usually shows in every case."""
    first: dict[tuple[object, ...], Finding] = {}
    for finding in findings:
        place = finding.message if finding.line is None else (finding.file, finding.line)
        first.setdefault((finding.kind, finding.severity, place), finding)
    return list(first.values())

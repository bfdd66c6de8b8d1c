"""The findings that a repository already had. They are known by their code, and not by line numbers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import PositiveInt

from ascendbench.common.models import Model, load_json
from ascendbench.errors import TabError
from ascendbench.projects.statements import statements_in


class Identity(NamedTuple):
    """What a finding is known by."""

    path: str
    function: str
    code: str
    kind: str
    # The rule's own, whatever the settings make of it. A warning that has become an error is new.
    severity: str


class Entry(Model):
    path: str
    function: str
    code: str
    kind: str
    severity: Literal["error", "warning"]
    # How many equal statements of the function have the finding.
    count: PositiveInt = 1

    @property
    def identity(self) -> Identity:
        return Identity(self.path, self.function, self.code, self.kind, self.severity)


class Baseline(Model):
    schema_version: Literal[1] = 1
    known_findings: list[Entry]

    @staticmethod
    def of(identities: Iterable[Identity]) -> Baseline:
        counted = sorted(Counter(identities).items())
        return Baseline(known_findings=[Entry(**known._asdict(), count=count) for known, count in counted])

    @staticmethod
    def load(file: Path) -> Baseline:
        if not file.exists():
            raise TabError(f"There is no baseline {file}. Make one with --write-baseline {file}.")
        return load_json(Baseline, file)

    def entry_for(self, found: Identity, root: Path) -> Entry | None:
        """The same finding. It may have followed its function to another file or another name."""
        alike = [
            entry
            for entry in self.known_findings
            if (entry.code, entry.kind, entry.severity) == (found.code, found.kind, found.severity)
        ]
        same = [entry for entry in alike if entry.identity == found]
        moved = (
            entry
            for entry in alike
            if (entry.path == found.path or entry.function == found.function) and _has_left(entry, root)
        )
        return same[0] if same else next(moved, None)


def _has_left(entry: Entry, root: Path) -> bool:
    """Whether its function is no longer where it was."""
    return all(statement.function != entry.function for statement in statements_in(root / entry.path))

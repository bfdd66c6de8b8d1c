"""Decides what each finding counts as, by a project's severities, its waivers and its baseline."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from ascendbench.common.models import Model
from ascendbench.projects.baseline import Baseline, Identity
from ascendbench.projects.comments import comments_in
from ascendbench.projects.config import Project
from ascendbench.projects.kinds import PRESETS
from ascendbench.projects.statements import Statement, statement_at
from ascendbench.schemas.findings import Finding

Severity = Literal["error", "warning"]


class Sighting(Model):
    """A finding as its rule gave it."""

    finding: Finding
    # The file that `finding.file` names.
    source: Path | None = None
    # A front-end error inside a pytest test, which may be just what the test asks for.
    may_be_expected: bool = False

    def statement(self) -> Statement:
        if self.source and self.finding.line:
            return statement_at(self.source, self.finding.line)
        return Statement("", "", 0, 0)


class ProjectFinding(Finding):
    # From the top of the repository.
    path: str | None = None
    # What keeps it from counting, and the reason that the user gave.
    excuse: Literal["comment", "settings", "baseline"] | None = None
    reason: str | None = None

    def __str__(self) -> str:
        return str(Finding(kind=self.kind, message=self.message, file=self.path or self.file, line=self.line))


class Ruling(NamedTuple):
    finding: ProjectFinding
    identity: Identity
    statement: Statement


class Policy(Model):
    project: Project
    baseline: Baseline | None = None
    # While a baseline is being written, every finding is taken as known.
    knows_all: bool = False

    def lets_pass(self, sighting: Sighting) -> bool:
        """Whether an error would fail nothing, so that the run may as well go on past it."""
        return self._severity(sighting.finding) != "error" or bool(self._ruling(sighting).finding.excuse)

    def rulings(self, sightings: Iterable[Sighting], *, has_script_passed: bool) -> list[Ruling]:
        """One for each kind and place, but for the kinds that are switched off."""
        first: dict[tuple[object, ...], Sighting] = {}
        for sighting in sightings:
            finding = sighting.finding
            place = finding.message if finding.line is None else (sighting.source, finding.file, finding.line)
            key = finding.kind, finding.severity, place
            # An error outside a test counts, even if a test has expected the same.
            if key not in first or (first[key].may_be_expected and not sighting.may_be_expected):
                first[key] = sighting
        shown = [sighting for sighting in first.values() if self._severity(sighting.finding) != "off"]
        rulings = [self._ruling(sighting, has_script_passed) for sighting in shown]
        return rulings if self.knows_all else self._within_counts(rulings)

    def bad_waivers(self, sources: Iterable[Path]) -> list[Sighting]:
        sightings = []
        for source in dict.fromkeys(sources):
            for comment in filter(lambda comment: comment.problem, comments_in(source)):
                message = f"this comment waives nothing: {comment.problem}"
                finding = Finding(
                    kind="bad_waiver",
                    severity="warning",
                    message=message,
                    file=source.name,
                    line=comment.line,
                )
                sightings.append(Sighting(finding=finding, source=source))
        return sightings

    def _severity(self, finding: Finding) -> Severity | Literal["off"]:
        config = self.project.config
        usual: Severity = "error" if finding.kind in PRESETS[config.preset] else finding.severity
        return config.severity.get(finding.kind, usual)

    def _ruling(self, sighting: Sighting, has_script_passed: bool = False) -> Ruling:
        given, statement = sighting.finding, sighting.statement()
        path = self.project.shown(sighting.source) if sighting.source else given.file
        # Where the source cannot be read, only the message tells one finding from another.
        code = statement.code or given.message
        identity = Identity(path or "", statement.function, code, given.kind, given.severity)
        finding = ProjectFinding(**given.model_dump(), path=path)
        is_expected = sighting.may_be_expected and has_script_passed
        finding.severity = "error" if self._severity(given) == "error" and not is_expected else "warning"
        if sighting.source:
            self._waive(finding, sighting.source, statement)
        is_known = self.knows_all or (self.baseline and self.baseline.entry_for(identity, self.project.root))
        if is_known and not finding.excuse:
            finding.excuse = "baseline"
        return Ruling(finding, identity, statement)

    def _waive(self, finding: ProjectFinding, source: Path, statement: Statement) -> None:
        for waiver in self.project.config.waivers:
            is_here = waiver.line is None or waiver.line in statement.lines
            if waiver.kind == finding.kind and is_here and self.project.matches(source, waiver.file):
                finding.excuse, finding.reason = "settings", waiver.reason or None
        for comment in comments_in(source):
            if finding.kind in comment.kinds and comment.target in statement.lines:
                finding.excuse, finding.reason = "comment", comment.reason or None

    def _within_counts(self, rulings: list[Ruling]) -> list[Ruling]:
        """A further copy of a known statement is new."""
        statements: dict[Identity, set[tuple[str, range]]] = {}
        known = [ruling for ruling in rulings if ruling.finding.excuse == "baseline"]
        for finding, identity, statement in sorted(known, key=lambda ruling: ruling.finding.line or 0):
            entry = self.baseline and self.baseline.entry_for(identity, self.project.root)
            assert entry
            seen = statements.setdefault(entry.identity, set())
            if len(seen) < entry.count:
                seen.add((identity.path, statement.lines))
            if (identity.path, statement.lines) not in seen:
                finding.excuse = None
        return rulings


def baseline_of(rulings: Iterable[Ruling]) -> Baseline:
    """Of the findings that no waiver covers."""
    statements = {
        (ruling.identity, ruling.statement.lines)
        for ruling in rulings
        if ruling.finding.excuse in (None, "baseline")
    }
    return Baseline.of(identity for identity, _ in statements)

"""From a port's whole space of configurations to a shortlist that compiles, fits and is correct.

A repeated run is answered from the cache, so torch is imported only where there is work to do.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

from ascendbench.common.files import digest, file_digest
from ascendbench.common.models import Model
from ascendbench.common.python_source import read_source
from ascendbench.corpus import catalogue
from ascendbench.corpus.catalogue import TaskName
from ascendbench.errors import HarnessFault, TabError
from ascendbench.grading.session import Grader
from ascendbench.integrity.static_check import check_source
from ascendbench.schemas.findings import Finding, FindingError, unique
from ascendbench.schemas.shortlist import Dropped, Prefilter, spelled
from ascendbench.store import digests, eviction
from ascendbench.store.entries import Shelf
from ascendbench.tuning import selection
from ascendbench.tuning.selection import Pick, RankedCase, Ranking

if TYPE_CHECKING:
    from ascendbench.corpus.task import Task

# A wrong configuration gives its place to the next. After this many rounds, only the proven ones stay.
MAX_ROUNDS = 6
# Another run may well end otherwise.
_UNREPEATABLE = {"timeout", "memory", "unpriced"}


class _Check(Model):
    error: Finding | None


def prefilter(grader: Grader, task: TaskName, source: str, *, is_checked: bool = True) -> Prefilter:
    """Whatever the port does, there is a result. It forks, so call it from a process's only thread.

    Unless it `is_checked`, the values of the shortlist's configurations are left to the caller.
    """
    folder = catalogue.locate(task)
    result = _blank(grader, folder, digest(source))
    result.findings = check_source(source)
    try:
        if not _errors(result):
            _Run(grader, folder, source).fill(result, is_checked)
    except FindingError as error:
        result.findings.append(error.finding)
    except HarnessFault as fault:
        result.status = "inconclusive"
        result.findings.append(Finding(kind="harness_fault", severity="warning", message=str(fault)))
    result.findings = sorted(unique(result.findings), key=lambda finding: finding.severity != "error")
    if _errors(result):
        result.status = "rejected"
    eviction.trim(grader.settings.cache_mib)
    return result


def prefilter_file(grader: Grader, task: TaskName, path: Path) -> Prefilter:
    """A file that is not a solution's text is rejected, so that a suite goes on."""
    try:
        source = read_source(path)
    except TabError as error:
        finding = Finding(kind="unreadable", message=str(error).replace(str(path), path.name))
        result = _blank(grader, catalogue.locate(task), file_digest(path))
        return result.model_copy(update={"status": "rejected", "findings": [finding]})
    return prefilter(grader, task, source)


def _blank(grader: Grader, folder: Path, sha256: str) -> Prefilter:
    settings = grader.settings
    return Prefilter(task_id=folder.name, soc=settings.soc, release=settings.release, solution_sha256=sha256)


def _errors(result: Prefilter) -> list[Finding]:
    return [finding for finding in result.findings if finding.severity == "error"]


class _Run:
    def __init__(self, grader: Grader, folder: Path, source: str) -> None:
        self._grader, self._folder, self._source = grader, folder, source
        self._settings = grader.settings
        self._shelf = Shelf("tuning", grader.fresh)
        self._key = digest(grader.key_of(folder, source), digests.code_digest(Path(__file__).resolve()))

    def _task(self) -> Task:
        from ascendbench.corpus.task import load_task

        return load_task(self._folder)

    def fill(self, result: Prefilter, is_checked: bool) -> None:
        ranking = self._ranking()
        top = self._settings.tuning.top
        result.cost_model = ranking.cost_model
        result.findings += ranking.findings
        runnable = [case for case in ranking.cases if case.untuned]
        if is_checked and any(case.spaces for case in runnable):
            self._drop_wrong(runnable, top)
        elif is_checked and runnable and (error := self._checked([None])[0]):
            raise FindingError(error)
        for case in runnable:
            result.findings += _emptied(case)
        result.cases = [selection.shortlist(case, top) for case in ranking.cases]
        result.paste = selection.paste(result.cases, top, result.release)

    def _ranking(self) -> Ranking:
        key = digest(self._key, self._settings.tuning.models_id(), digests.config_digest("l0.yaml"))
        if (ranking := self._shelf.recall(Ranking, key)) is None:
            ranking = self._grader.on_whole_toolchain(self._ranked)
            if _UNREPEATABLE.isdisjoint(finding.kind for finding in ranking.findings):
                self._shelf.remember(key, ranking)
        return ranking

    def _ranked(self) -> Ranking:
        from ascendbench.tuning.ranking import rank_port

        return rank_port(self._grader, self._task(), self._source)

    def _drop_wrong(self, cases: list[RankedCase], top: int) -> None:
        """A configuration that is wrong in any case goes from them all."""
        right: list[Pick] = []
        for round_ in range(MAX_ROUNDS):
            picks = {json.dumps(pick): pick for pick in selection.chosen(cases, top) if pick not in right}
            if not picks:
                return
            for pick, error in zip(picks.values(), self._checked(list(picks.values())), strict=True):
                if error:
                    _drop(cases, pick, error)
                else:
                    right.append(pick)
            # Two rounds without a pass show a fault of the kernel, and not of its tiles.
            if round_ and not right:
                break
        unchecked = Finding(
            kind="unchecked", message="too many of the configurations ranked above it are wrong."
        )
        for space in (space for case in cases for space in case.spaces):
            for item in space.ranked.copy():
                if (space.kernel, item.config) not in right:
                    _drop(cases, (space.kernel, item.config), unchecked)

    def _checked(self, picks: list[Pick] | list[None]) -> list[Finding | None]:
        """None stands for the port as it is written."""
        keys = [digest(self._key, json.dumps(pick)) for pick in picks]
        checks = [self._shelf.recall(_Check, key) for key in keys]
        if missing := [number for number, check in enumerate(checks) if check is None]:
            wanted = [pick for number in missing if (pick := picks[number])]
            errors = self._grader.on_whole_toolchain(lambda: self._errors_of(wanted))
            for number, error in zip(missing, errors, strict=True):
                checks[number] = check = _Check(error=error)
                if error is None or error.kind not in _UNREPEATABLE:
                    self._shelf.remember(keys[number], check)
        return [check.error for check in checks if check]

    def _errors_of(self, picks: list[Pick]) -> list[Finding | None]:
        from ascendbench.tuning.checking import Checker

        checker = Checker(self._grader, self._task(), self._source)
        return checker.errors(picks) if picks else [checker.port_error()]


def _drop(cases: list[RankedCase], pick: Pick, error: Finding) -> None:
    kernel, config = pick
    for space in (space for case in cases for space in case.spaces if space.kernel == kernel):
        if any(item.config == config for item in space.ranked):
            space.ranked = [item for item in space.ranked if item.config != config]
            space.dropped.append(Dropped(config=config, kind=error.kind, reason=str(error)))


def _emptied(case: RankedCase) -> list[Finding]:
    findings = []
    for space in case.spaces:
        if not space.ranked:
            telling = [item for item in space.dropped if item.kind not in ("unchecked", "duplicate")]
            last = (telling or space.dropped)[-1]
            message = (
                f"case {case.case}: no configuration of {space.kernel} is left. "
                f"With {spelled(last.config)}: {last.reason}"
            )
            findings.append(Finding(kind=last.kind, message=message))
    return findings

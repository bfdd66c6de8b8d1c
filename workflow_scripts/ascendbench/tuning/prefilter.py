"""From a port's whole space of configurations to a shortlist that compiles, fits and is correct.

A repeated run is answered from the cache, so torch is imported only where there is work to do.
"""

from __future__ import annotations

import json
from pathlib import Path

from ascendbench.common.files import digest, file_digest
from ascendbench.common.models import Model
from ascendbench.common.textfiles import read_text
from ascendbench.errors import HarnessFault, TabError
from ascendbench.grading.session import Grader
from ascendbench.integrity.static_check import check_source
from ascendbench.schemas.findings import Finding, FindingError, unique
from ascendbench.schemas.shortlist import Config, Dropped, Prefilter, spelled
from ascendbench.store import digests
from ascendbench.tuning import cache, selection
from ascendbench.tuning.selection import RankedCase, Ranking

# A wrong configuration gives its place to the next. After this many rounds, only the proven ones stay.
MAX_ROUNDS = 6
# Another run may well end otherwise.
_UNREPEATABLE = {"timeout", "memory", "unpriced"}


class _Check(Model):
    error: Finding | None


def prefilter(grader: Grader, task_id: str, source: str) -> Prefilter:
    """Whatever the port does, there is a result. It forks, so call it from a process's only thread."""
    result = Prefilter(task_id=task_id, soc=grader.settings.soc, solution_sha256=digest(source))
    result.findings = check_source(source)
    try:
        if not _errors(result):
            _Run(grader, task_id, source).fill(result)
    except FindingError as error:
        result.findings.append(error.finding)
    except HarnessFault as fault:
        result.status = "inconclusive"
        result.findings.append(Finding(kind="harness_fault", severity="warning", message=str(fault)))
    result.findings = sorted(unique(result.findings), key=lambda finding: finding.severity != "error")
    if _errors(result):
        result.status = "rejected"
    return result


def prefilter_file(grader: Grader, task_id: str, path: Path) -> Prefilter:
    """A file that is not a solution's text is rejected, so that a suite goes on."""
    try:
        source = read_text(path)
    except TabError as error:
        finding = Finding(kind="unreadable", message=str(error).replace(str(path), path.name))
        return Prefilter(
            task_id=task_id,
            soc=grader.settings.soc,
            solution_sha256=file_digest(path),
            status="rejected",
            findings=[finding],
        )
    return prefilter(grader, task_id, source)


def _errors(result: Prefilter) -> list[Finding]:
    return [finding for finding in result.findings if finding.severity == "error"]


class _Run:
    def __init__(self, grader: Grader, task_id: str, source: str) -> None:
        self._grader, self._settings, self._port = grader, grader.settings, (task_id, source)
        self._key = digest(
            *self._port,
            digests.task_digest(task_id),
            digests.code_digest(Path(__file__).resolve()),
            digests.config_digest("toolchain.yaml", "chips.yaml"),
            json.dumps(digests.library_versions()),
            self._settings.model_dump_json(include={"soc", "limits", "require_full_isolation"}),
        )

    def fill(self, result: Prefilter) -> None:
        ranking, top = self._ranking(), self._settings.tuning.top
        result.cost_model = ranking.cost_model
        result.findings += ranking.findings
        runnable = [case for case in ranking.cases if case.untuned]
        if any(case.spaces for case in runnable):
            self._drop_wrong(runnable, top)
        elif runnable and (error := self._checked([None])[0]):
            raise FindingError(error)
        for case in runnable:
            result.findings += _emptied(case)
        result.cases = [selection.shortlist(case, top) for case in ranking.cases]
        result.paste = selection.paste(result.cases, top)

    def _ranking(self) -> Ranking:
        key = (
            self._key,
            "ranking",
            self._settings.tuning.models_id(),
            digests.config_digest("cost.yaml", "l0.yaml"),
        )
        if (ranking := cache.recall(Ranking, *key)) is None:
            from ascendbench.tuning.ranking import rank_port

            ranking = rank_port(self._grader, *self._port)
            if _UNREPEATABLE.isdisjoint(finding.kind for finding in ranking.findings):
                cache.remember(ranking, *key)
        return ranking

    def _drop_wrong(self, cases: list[RankedCase], top: int) -> None:
        """A configuration that is wrong in any case goes from them all."""
        right: list[tuple[str, Config]] = []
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

    def _checked(self, picks: list[tuple[str, Config]] | list[None]) -> list[Finding | None]:
        """None stands for the port as it is written."""
        settings = self._settings
        judging = settings.secret_id(), str(settings.hidden_cases), digests.config_digest("tolerances.yaml")
        keys = [(self._key, "check", *judging, json.dumps(pick)) for pick in picks]
        checks = [cache.recall(_Check, *key) for key in keys]
        if missing := [number for number, check in enumerate(checks) if check is None]:
            from ascendbench.tuning.checking import Checker

            checker, wanted = (
                Checker(self._grader, *self._port),
                [pick for n in missing if (pick := picks[n])],
            )
            errors = checker.errors(wanted) if wanted else [checker.port_error()]
            for number, error in zip(missing, errors, strict=True):
                checks[number] = check = _Check(error=error)
                if error is None or error.kind not in _UNREPEATABLE:
                    cache.remember(check, *keys[number])
        return [check.error for check in checks if check]


def _drop(cases: list[RankedCase], pick: tuple[str, Config], error: Finding) -> None:
    kernel, config = pick
    for space in (space for case in cases for space in case.spaces if space.kernel == kernel):
        if any(item.config == config for item in space.ranked):
            space.ranked = [item for item in space.ranked if item.config != config]
            space.dropped.append(Dropped(config=config, kind=error.kind, reason=str(error)))


def _emptied(case: RankedCase) -> list[Finding]:
    findings = []
    for space in case.spaces:
        if not space.ranked:
            last = min(reversed(space.dropped), key=lambda item: item.kind in ("unchecked", "duplicate"))
            message = (
                f"case {case.case}: no configuration of {space.kernel} is left. "
                f"With {spelled(last.config)}: {last.reason}"
            )
            findings.append(Finding(kind=last.kind, message=message))
    return findings

"""Does a call's result depend on the order of programs, or on what memory held before?

Sharing an element, or reading an unwritten one, proves nothing: the values may be equal, or lie in a padding
slot. It only has the call run again under other conditions. The fault is real if one run passes the judge and
another does not.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

import torch

from ascendbench.executor import abi, reports
from ascendbench.executor.addresses import byte_offset, storage_key
from ascendbench.executor.conditions import USUAL, Conditions, Watch
from ascendbench.executor.poison import OTHER_POISONS
from ascendbench.executor.sharing import Conflict, Place, Schedule
from ascendbench.schemas.findings import Finding, FindingError

T = TypeVar("T")
# How many launches and elements are tried in the search for a race's cause. Each costs a run.
_MOST_SUSPECTS = 8
# For how many wrong outputs the store is looked for. Each costs a run too.
_MOST_TRACED = 2


@dataclass
class Judgement:
    findings: list[Finding] = field(default_factory=list)
    # The largest error as a multiple of its limit.
    worst_ratio: float = 0.0
    # A view of the worst element of each wrong output, and the finding about each.
    wrong: list[torch.Tensor] = field(default_factory=list)
    about_wrong: list[Finding] = field(default_factory=list)

    def fail(self, kind: str, message: str) -> None:
        self.findings.append(Finding(kind=kind, message=message))


@dataclass
class Attempt(Generic[T]):
    watch: Watch
    # What the call left, or the fault that stopped it.
    left: T | Finding

    def judged(self, judge: Callable[[T], Judgement]) -> Judgement:
        return Judgement([self.left]) if isinstance(self.left, Finding) else judge(self.left)


class Examination(Generic[T]):
    """Making one does every run that can lead to a pass, so none of them need see the expected values."""

    def __init__(self, run: Callable[[Watch], T], is_same: Callable[[T, T], bool]) -> None:
        """`run` makes the whole call, from fresh inputs. Raises FindingError if the usual run has a fault."""
        self._run = run
        self.watch = Watch()
        self.left = run(self.watch)
        self.seconds = self.watch.seconds
        self.others: list[Attempt[T]] = []
        for conditions in self._other_conditions():
            attempt = self._attempt(conditions)
            self.seconds += attempt.watch.seconds
            if isinstance(attempt.left, Finding):
                # A program that waits for another may wait for ever here, and not on a card.
                if attempt.left.kind != "timeout":
                    self.others.append(attempt)
            elif not is_same(self.left, attempt.left):
                self.others.append(attempt)

    def _other_conditions(self) -> Iterator[Conditions]:
        if contested := self.watch.contested:
            yield Conditions(schedules=dict.fromkeys(contested, Schedule(is_reversed=True)))
            yield Conditions(schedules={n: Schedule(yielding_at=found) for n, found in contested.items()})
        if self.watch.unwritten:
            yield from (Conditions(poison=word) for word in OTHER_POISONS)

    def _attempt(self, conditions: Conditions) -> Attempt[T]:
        watch = Watch(replace(conditions, seconds=4 * self.watch.seconds + 0.1))
        try:
            return Attempt(watch, self._run(watch))
        except FindingError as error:
            return Attempt(watch, error.finding)

    def judgement(self, judge: Callable[[T], Judgement], *, may_wrap: bool = False) -> Judgement:
        """With `may_wrap`, a wrong result is also searched for an index that wrapped and stayed in bounds."""
        usual = judge(self.left)
        for attempt in self.others:
            other = attempt.judged(judge)
            if bool(other.findings) == bool(usual.findings):
                usual.worst_ratio = max(usual.worst_ratio, other.worst_ratio)
                continue
            symptom = (usual.findings + other.findings)[0].message
            if attempt.watch.conditions.schedules:
                wrong = self._places(self.watch, usual) + self._places(attempt.watch, other)
                cause = self._race(self._narrowed(attempt, judge, bool(other.findings)), wrong, symptom)
            else:
                cause = self._unwritten(symptom)
            return replace(usual, findings=[cause, *usual.findings])
        for element, finding in list(zip(usual.wrong, usual.about_wrong, strict=False))[:_MOST_TRACED]:
            self._name_the_store(element, finding)
        if usual.findings and may_wrap:
            fault = self._attempt(replace(USUAL, check_wraps=True)).left
            if isinstance(fault, Finding) and fault.kind == "index_overflow":
                usual.findings.insert(0, fault)
        return usual

    def _name_the_store(self, element: torch.Tensor, finding: Finding) -> None:
        """Puts the finding at the store's line. An output that the host copied is not followed."""
        witnesses = {}
        for number, storages in enumerate(self.watch.storages):
            if slots := [slot for slot, key in storages.items() if key == storage_key(element)]:
                witnesses[number] = Place(min(slots), byte_offset(element))
        if not witnesses:
            return
        again = self._attempt(Conditions(witnesses=witnesses))
        if isinstance(again.left, Finding):
            return
        if store := again.watch.last_store:
            finding.file, finding.line = store.op.location or (None, None)
            finding.message += f" {reports.stored_by(store)}"
        else:
            finding.message += " No program stores to the worst."

    def _places(self, watch: Watch, judgement: Judgement) -> list[tuple[int, Place]]:
        """The wrong elements that were contested, each with its launch."""
        places = []
        for element in judgement.wrong:
            key, offset = storage_key(element), byte_offset(element)
            for number, storages in enumerate(watch.storages):
                for slot, contested in self.watch.contested.get(number, {}).items():
                    if storages.get(slot) == key and contested.holds(offset):
                        places.append((number, Place(slot, offset)))
        return places

    def _narrowed(self, attempt: Attempt[T], judge: Callable[[T], Judgement], fails: bool) -> int:
        """The launch whose schedule alone makes the difference, or else the first that is contested."""
        schedules = attempt.watch.conditions.schedules
        suspects = list(schedules)[:_MOST_SUSPECTS] if len(schedules) > 1 else []
        for number in suspects:
            alone = self._attempt(Conditions(schedules={number: schedules[number]}))
            if bool(alone.judged(judge).findings) == fails:
                return number
        return min(schedules)

    def conflicts(self, number: int, first: list[Place]) -> Iterator[Conflict]:
        """Two programs for each of these elements of a launch, then for each storage's first and last."""
        ends = [
            Place(slot, offset)
            for slot, contested in self.watch.contested[number].items()
            for offset in contested.ends()
        ]
        for place in itertools.islice(dict.fromkeys(first + ends), _MOST_SUSPECTS):
            if conflict := self._attempt(Conditions(witnesses={number: place})).watch.conflict:
                yield conflict

    def _race(self, number: int, wrong: list[tuple[int, Place]], symptom: str) -> Finding:
        places = [place for launch, place in wrong if launch == number]
        found = self.conflicts(number, places)
        # Two stores may be of one value, or to a padding slot. A read of another's store says more.
        conflict = next(found, None) if places else max(found, key=_suspicion, default=None)
        consequence = f"the result depends on it. In one order, {symptom}"
        if conflict is None:
            message = f"A card runs programs in no fixed order, and {consequence}"
            return Finding(kind="race", message=message)
        return reports.race(conflict, "race", consequence)

    def _unwritten(self, symptom: str) -> Finding:
        names = " or ".join(dict.fromkeys(found.name for found in self.watch.unwritten))
        message = (
            f"the result depends on what {names} held before anything wrote it, and torch.empty leaves "
            f"leftovers there. Store before you load, or start from torch.zeros or torch.full. "
            f"With some leftovers, {symptom}"
        )
        reader = self.watch.unwritten[0].reader
        kind = "unwritten_memory"
        return reader.finding(kind, message) if reader else Finding(kind=kind, message=message)


def _suspicion(conflict: Conflict) -> tuple[bool, bool]:
    return not conflict.is_atomic, {conflict.earlier.kind, conflict.later.kind} != {abi.WRITTEN}

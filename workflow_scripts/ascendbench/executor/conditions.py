"""Runs the launches of one call as a card might, and notes what a card could do otherwise."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import torch

from ascendbench.executor.addresses import Pointer, storage_key
from ascendbench.executor.launch import Argument, Grid, Options, Result, bind, launch
from ascendbench.executor.poison import POISON, may_hold_poison, poison
from ascendbench.executor.program import compile_ttir
from ascendbench.executor.sharing import IN_ORDER, Conflict, Contested, Place, Schedule, Use
from ascendbench.schemas.findings import Finding
from ascendbench.ttir.effects import first_reader
from ascendbench.ttir.ir import Op


@dataclass(frozen=True)
class Conditions:
    """What a card is free to choose. The launches of a call are numbered from 0."""

    # What `torch.empty` holds.
    poison: int = POISON
    schedules: Mapping[int, Schedule] = field(default_factory=dict)
    # By launch: an element for which to name two of its programs, and its last store.
    witnesses: Mapping[int, Place] = field(default_factory=dict)
    check_wraps: bool = False
    # The limit on each launch's work, in reference seconds.
    seconds: float = math.inf


USUAL = Conditions()


class Unwritten(NamedTuple):
    """A tensor that a launch may read while some of it is still unwritten."""

    name: str
    reader: Op | None


class Watch:
    """Stands between the host and the executor for one call."""

    def __init__(self, conditions: Conditions = USUAL) -> None:
        self.conditions = conditions
        self.seconds = 0.0
        # By launch, then by slot.
        self.contested: dict[int, dict[int, Contested]] = {}
        self.storages: list[dict[int, int]] = []
        self.unwritten: list[Unwritten] = []
        self.conflict: Conflict | None = None
        self.last_store: Use | None = None
        self.warnings: list[Finding] = []
        self._allocated: set[int] = set()

    def allocated(self, tensor: torch.Tensor) -> torch.Tensor:
        self._allocated.add(storage_key(tensor))
        return poison(tensor, self.conditions.poison)

    def launch(
        self,
        ttir: str,
        grid: Grid,
        arguments: Sequence[Argument],
        tables: Mapping[int, Pointer] | None,
        options: Options,
    ) -> Result:
        number, conditions = len(self.storages), self.conditions
        self.storages.append({})
        if conditions is USUAL:
            self._note_unwritten(ttir, arguments, tables)
        options = replace(
            options,
            seconds=min(options.seconds, conditions.seconds),
            watch_races=conditions is USUAL,
            schedule=conditions.schedules.get(number, IN_ORDER),
            witness=conditions.witnesses.get(number),
            printer=options.printer if conditions is USUAL else None,
            check_wraps=conditions.check_wraps,
        )
        result = launch(ttir, grid, arguments, tables, options)
        self.seconds += result.seconds
        self.storages[number] = result.storages
        self.conflict = self.conflict or result.conflict
        self.last_store = result.last_store or self.last_store
        self.warnings += result.warnings
        if result.contested:
            self.contested[number] = result.contested
        return result

    def _note_unwritten(
        self, ttir: str, arguments: Sequence[Argument], tables: Mapping[int, Pointer] | None
    ) -> None:
        program = compile_ttir(ttir)
        binding = bind(program, arguments, tables)
        for key, slots in binding.storages(program.reads).items():
            pointer = binding.slots[slots[-1]]
            if key in self._allocated and may_hold_poison(pointer.tensor):
                positions = (
                    position
                    for position, item in enumerate(arguments)
                    if isinstance(item, Pointer) and storage_key(item.tensor) == key
                )
                readers = (first_reader(program.module, position) for position in positions)
                found = Unwritten(pointer.name, next(filter(None, readers), None))
                if found not in self.unwritten:
                    self.unwritten.append(found)

"""A device that runs each launch at once on the executor, for trusted code that has its real data."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Mapping, Sequence

import torch

from ascendbench.executor.addresses import Pointer, address, byte_offset, storage_key
from ascendbench.executor.conditions import Watch
from ascendbench.executor.launch import Argument, Grid, Options, Result, launch
from ascendbench.executor.poison import poison
from ascendbench.fake_device.target import Candidate, Device, Tuning, Unusable
from ascendbench.schemas.kernel import Kernel
from ascendbench.ttir.dialect import in_ascend_dialect
from ascendbench.ttir.effects import uses_addresses
from ascendbench.ttir.parser import parse


class Immediate(Device):
    """Subclasses watch launches by overriding `launch` or `finished`, and veto configurations in `vet`."""

    replays_graphs = True

    def __init__(self, options: Options | None = None, variant: int = 0, watch: Watch | None = None) -> None:
        self.options = options or Options()
        self._watch = watch
        # Which usable configuration an autotuned launch takes, counting round and round.
        self.variant = variant
        self._exposed: dict[int, tuple[weakref.ref[torch.UntypedStorage], torch.dtype]] = {}
        self._slots: dict[int, int] = {}

    def launch(self, kernel: Kernel, grid: Grid, arguments: Sequence[torch.Tensor | int | float]) -> None:
        named: list[Argument] = [
            Pointer(name, argument) if isinstance(argument, torch.Tensor) else argument
            for name, argument in zip(kernel.parameters, arguments, strict=True)
        ]
        tables = self._tables() if uses_addresses(parse(kernel.ttir)) else None
        self.finished(kernel, grid, self.execute(kernel, grid, named, tables))

    def execute(
        self, kernel: Kernel, grid: Grid, arguments: Sequence[Argument], tables: Mapping[int, Pointer] | None
    ) -> Result:
        run = self._watch.launch if self._watch else launch
        return run(self.as_run(kernel).ttir, grid, arguments, tables, self.options)

    def as_run(self, kernel: Kernel) -> Kernel:
        """The kernel as a card would run it, as far as is known without compiling it."""
        return kernel.with_ttir(in_ascend_dialect(kernel.ttir)) if self.dialect == "ascend" else kernel

    def finished(self, kernel: Kernel, grid: Grid, result: Result) -> None:
        """Called after each launch that ran to its end."""

    def vet(self, candidate: Candidate) -> None:
        candidate.compile()

    def tune(self, tuning: Tuning) -> None:
        first = self.variant % len(tuning.candidates)
        for candidate in tuning.candidates[first:] + tuning.candidates[:first]:
            try:
                self.vet(candidate)
            except Unusable:
                continue
            break
        # With none left, a device runs one anyway and reports why it fails.
        candidate.run()

    def allocated(self, tensor: torch.Tensor) -> None:
        (self._watch.allocated if self._watch else poison)(tensor)

    def address_of(self, tensor: torch.Tensor) -> int:
        key = storage_key(tensor)
        if key not in self._slots:
            slot = self._slots[key] = next(slot for slot in itertools.count(1) if slot not in self._exposed)

            def forget(_: object) -> None:
                del self._slots[key], self._exposed[slot]

            self._exposed[slot] = weakref.ref(tensor.untyped_storage(), forget), tensor.dtype
        return address(self._slots[key], byte_offset(tensor))

    def _tables(self) -> dict[int, Pointer]:
        tables = {}
        for slot, (reference, dtype) in list(self._exposed.items()):
            if (storage := reference()) is not None:
                tables[slot] = Pointer(f"table_target_{slot}", torch.empty(0, dtype=dtype).set_(storage))
        return tables

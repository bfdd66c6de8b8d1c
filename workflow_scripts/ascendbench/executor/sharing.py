"""Which elements the programs of a launch contest, and the other orders in which they could run."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ascendbench.executor import abi
from ascendbench.executor.addresses import address, whole_storage
from ascendbench.executor.binding import Binding
from ascendbench.ttir.ir import Op


@dataclass(frozen=True)
class Contested:
    """The elements of one storage that one program writes and another uses, with no barrier between."""

    # Of a byte offset, to the number of its element.
    shift: int
    bits: np.ndarray

    def holds(self, offset: int) -> bool:
        word, bit = divmod(offset >> self.shift, 64)
        return word < len(self.bits) and bool(int(self.bits[word]) >> bit & 1)

    def ends(self) -> tuple[int, int]:
        """The first and the last, as byte offsets."""
        first, last = map(int, self.bits.nonzero()[0][[0, -1]])
        low, high = int(self.bits[first]), int(self.bits[last])
        elements = 64 * first + (low & -low).bit_length() - 1, 64 * last + high.bit_length() - 1
        return elements[0] << self.shift, elements[1] << self.shift


class Place(NamedTuple):
    """A byte of a storage, which goes by its first slot: that is the same when a launch is repeated."""

    slot: int
    offset: int


@dataclass(frozen=True)
class Schedule:
    """An order that a card could take. The default is one program after another, from the first."""

    is_reversed: bool = False
    # By slot. Programs take turns, and each gives way before it touches one of these elements.
    yielding_at: Mapping[int, Contested] | None = None


IN_ORDER = Schedule()


class Use(NamedTuple):
    op: Op
    program: tuple[int, ...]
    # A sum of `abi.READ`, `abi.WRITTEN` and `abi.UPDATED`.
    kind: int


class Conflict(NamedTuple):
    element: str
    earlier: Use
    later: Use

    @property
    def is_atomic(self) -> bool:
        return "atomic" in self.earlier.op.name and "atomic" in self.later.op.name


class Shadows:
    """The bookkeeping of one run, for each storage that the kernel may write. See `native/sharing.c`."""

    def __init__(
        self, binding: Binding, written: Mapping[int, list[int]], spans: ctypes.Array[abi.Span]
    ) -> None:
        self._binding, self._written, self._spans = binding, written, spans
        self._contested: dict[int, Contested] = {}
        self._uses: dict[int, np.ndarray] = {}
        self._before: dict[int, np.ndarray] = {}
        self._stores: list[np.ndarray] = []

    def attach(self, is_watching: bool, schedule: Schedule, witness: Place | None, is_undoable: bool) -> None:
        for slots in self._written.values():
            storage, (shift, pages) = (
                self._binding.slots[slots[0]].tensor.untyped_storage(),
                self._paging(slots),
            )
            words, shadow = pages * abi.PAGE_ELEMENTS // 64, abi.Shadow(shift=shift, witness=-1)
            known = (schedule.yielding_at or {}).get(slots[0])
            if known and (known.shift, len(known.bits)) == (shift, words):
                shadow.contested, shadow.is_yielding = known.bits.ctypes.data, True
            elif is_watching:
                # NumPy's zeros take no memory until they are written.
                uses = self._uses[slots[0]] = np.zeros((pages, abi.PAGE_WORDS), np.uint64)
                found = self._contested[slots[0]] = Contested(shift, np.zeros(words, np.uint64))
                shadow.uses, shadow.contested = uses.ctypes.data, found.bits.ctypes.data
                if is_undoable:
                    before = self._before[slots[0]] = np.empty((pages, abi.PAGE_ELEMENTS << shift), np.uint8)
                    shadow.data, shadow.bytes, shadow.before = (
                        storage.data_ptr(),
                        storage.nbytes(),
                        before.ctypes.data,
                    )
            if witness and witness.slot == slots[0]:
                shadow.witness = witness.offset >> shift
            for slot in slots if shadow.contested or shadow.witness >= 0 else ():
                self._spans[slot].shadow = ctypes.pointer(shadow)

    def attach_stores(self) -> None:
        """A second shadow, for the checks in `native/ascend.c`."""
        for slots in self._written.values():
            shift, pages = self._paging(slots)
            self._stores.append(uses := np.zeros((pages, abi.PAGE_WORDS), np.uint64))
            shadow = abi.Shadow(shift=shift, uses=uses.ctypes.data, witness=-1, address=address(slots[0]))
            for slot in slots:
                self._spans[slot].stores = ctypes.pointer(shadow)

    def _paging(self, slots: list[int]) -> tuple[int, int]:
        """The shift from a byte offset to an element of this storage, and the count of its pages."""
        tensors = [self._binding.slots[slot].tensor for slot in slots]
        shift = min(tensor.element_size() for tensor in tensors).bit_length() - 1
        return shift, (tensors[0].untyped_storage().nbytes() >> shift) // abi.PAGE_ELEMENTS + 1

    def undo(self) -> None:
        """Put back the pages that the run stored to."""
        for slot, before in self._before.items():
            memory = whole_storage(self._binding.slots[slot].tensor).numpy()
            for page in self._uses[slot][:, 0].nonzero()[0]:
                part = memory[page * before.shape[1] :][: before.shape[1]]
                part[:] = before[page, : len(part)]

    def contested(self) -> dict[int, Contested]:
        return {slot: found for slot, found in self._contested.items() if found.bits.any()}

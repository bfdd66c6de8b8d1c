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

# What a page takes, at one bit for each element.
_WORDS_OF_BITS = abi.PAGE_ELEMENTS // 64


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
        first_word, last_word = map(int, np.flatnonzero(self.bits)[[0, -1]])
        low, high = int(self.bits[first_word]), int(self.bits[last_word])
        lowest_bit = low & -low
        first = 64 * first_word + lowest_bit.bit_length() - 1
        last = 64 * last_word + high.bit_length() - 1
        return first << self.shift, last << self.shift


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
            first = slots[0]
            shift, pages = self._paging(slots)
            shadow = abi.Shadow(shift=shift, witness=-1)
            known = (schedule.yielding_at or {}).get(first)
            if known and (known.shift, len(known.bits)) == (shift, pages * _WORDS_OF_BITS):
                shadow.contested = known.bits.ctypes.data
                shadow.is_yielding = True
            elif is_watching:
                self._watch(shadow, first, pages)
                if is_undoable:
                    self._save_pages(shadow, first, pages)
            if witness and witness.slot == first:
                shadow.witness = witness.offset >> shift
            if shadow.contested or shadow.witness >= 0:
                for slot in slots:
                    self._spans[slot].shadow = ctypes.pointer(shadow)

    def _watch(self, shadow: abi.Shadow, slot: int, pages: int) -> None:
        # NumPy's zeros take no memory until they are written.
        self._uses[slot] = np.zeros((pages, abi.PAGE_WORDS), np.uint64)
        self._contested[slot] = Contested(shadow.shift, np.zeros(pages * _WORDS_OF_BITS, np.uint64))
        shadow.uses = self._uses[slot].ctypes.data
        shadow.contested = self._contested[slot].bits.ctypes.data

    def _save_pages(self, shadow: abi.Shadow, slot: int, pages: int) -> None:
        storage = self._binding.slots[slot].tensor.untyped_storage()
        self._before[slot] = np.empty((pages, abi.PAGE_ELEMENTS << shadow.shift), np.uint8)
        shadow.data = storage.data_ptr()
        shadow.bytes = storage.nbytes()
        shadow.before = self._before[slot].ctypes.data

    def attach_stores(self) -> None:
        """A second shadow, for the checks in `native/ascend.c`."""
        for slots in self._written.values():
            shift, pages = self._paging(slots)
            uses = np.zeros((pages, abi.PAGE_WORDS), np.uint64)
            self._stores.append(uses)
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
            _, page_bytes = before.shape
            for page in np.flatnonzero(self._uses[slot][:, abi.IS_SAVED]):
                part = memory[page * page_bytes : (page + 1) * page_bytes]
                part[:] = before[page, : len(part)]

    def contested(self) -> dict[int, Contested]:
        return {slot: found for slot, found in self._contested.items() if found.bits.any()}

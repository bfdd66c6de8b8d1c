"""A launch's arguments as the native code takes them: a word for each, and a span for each tensor."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence

import numpy as np
import torch

from ascendbench.errors import TabError
from ascendbench.executor import abi
from ascendbench.executor.addresses import Pointer, address, byte_offset, locate, span_bytes, storage_key
from ascendbench.executor.counts import Footprint
from ascendbench.ttir.effects import Reach
from ascendbench.ttir.types import Type

Argument = Pointer | int | float
_NARROW_FLOATS = {"f16": torch.float16, "bf16": torch.bfloat16}


class BadArguments(TabError):
    """A launch's arguments do not fit its kernel's parameters."""


class Binding:
    def __init__(
        self, parameters: list[Type], arguments: Sequence[Argument], tables: Mapping[int, Pointer]
    ) -> None:
        self.slots = dict(tables)
        self._tables = list(tables)
        self.words = _pack(parameters, arguments, self.slots)
        if not all(0 < slot < abi.MAX_SLOTS for slot in self.slots):
            raise BadArguments(f"A launch's tensors must have slots from 1 to {abi.MAX_SLOTS - 1:,}.")
        for pointer in self.slots.values():
            if (device := pointer.tensor.untyped_storage().device.type) != "cpu":
                raise BadArguments(f"{pointer.name} is on the {device} device, so it has no data here.")

    def storages(self, reach: Reach) -> dict[int, list[int]]:
        """By `storage_key`, each storage within this reach, with all the slots that lie in it."""
        # An argument that is declared a pointer may be given as an address.
        reached = [locate(int(self.words[position]))[0] for position in reach.arguments]
        if reach.through_addresses:
            reached += self._tables
        keys = {storage_key(self.slots[slot].tensor) for slot in reached if slot in self.slots}
        found: dict[int, list[int]] = {}
        for slot, pointer in self.slots.items():
            if storage_key(pointer.tensor) in keys:
                found.setdefault(storage_key(pointer.tensor), []).append(slot)
        return found

    def spans(self, footprint: Footprint | None) -> ctypes.Array[abi.Span]:
        spans = (abi.Span * (max(self.slots, default=0) + 1))()
        for slot, pointer in self.slots.items():
            tensor, span = pointer.tensor, spans[slot]
            storage = tensor.untyped_storage()
            span.origin = byte_offset(tensor)
            span.data = storage.data_ptr() + span.origin
            span.bytes = min(span_bytes(tensor), storage.nbytes() - span.origin)
            if footprint:
                span.touched = footprint.marks(tensor).ctypes.data + span.origin
        return spans


def _pack(parameters: list[Type], arguments: Sequence[Argument], slots: dict[int, Pointer]) -> np.ndarray:
    """Each argument as 64 bits. A pointer gets a slot of its own, which limits it to its view's span."""
    if len(parameters) != len(arguments):
        raise BadArguments(
            f"The kernel takes {len(parameters)} arguments, but the launch has {len(arguments)}."
        )
    words = []
    for position, (kind, argument) in enumerate(zip(parameters, arguments, strict=True)):
        if isinstance(argument, Pointer) and kind.pointee:
            slot = max(slots, default=0) + 1
            slots[slot] = argument
            words.append(address(slot))
        elif isinstance(argument, int | float) and kind.is_float:
            words.append(_float_bits(kind, float(argument)))
        elif isinstance(argument, int):
            words.append(argument % (1 << kind.bits))
        else:
            raise BadArguments(
                f"Argument {position} of the launch does not fit its parameter's type, {kind}."
            )
    return np.array(words, np.uint64)


def _float_bits(kind: Type, number: float) -> int:
    if kind.element not in _NARROW_FLOATS:
        c_float = ctypes.c_double if kind.element == "f64" else ctypes.c_float
        return int.from_bytes(c_float(number), "little")
    rounded = torch.tensor([number], dtype=torch.float64).to(_NARROW_FLOATS[kind.element])
    return int.from_bytes(rounded.view(torch.uint8).numpy().tobytes(), "little")

"""A device that runs nothing, and writes down what the host asks of it.

It lives in the candidate's process, so nothing rests on its checks: they give early and precise messages,
and replay enforces the rules.
"""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from ascendbench.common.files import digest
from ascendbench.executor.addresses import byte_offset, storage_key, whole_storage
from ascendbench.executor.poison import poison
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.kernel import Kernel
from ascendbench.schemas.printed import Printed
from ascendbench.submissions.layout import SOLUTION
from ascendbench.trace.capture import DeviceValues
from ascendbench.trace.debug_prints import NotShown
from ascendbench.trace.files import Recording
from ascendbench.trace.layout import CaseLayout, buffer_address
from ascendbench.trace.model import MAX_STEPS, CaseTrace, Constant, PlainStep, View
from ascendbench.trace.printing import printing_to, show
from ascendbench.trace.views import view_of
from ascendbench.trace.writer import TraceWriter
from ascendbench.ttir.effects import Reach, uses_addresses, writes
from ascendbench.ttir.parser import parse
from ascendbench.ttir.types import UnreadableIR

# Larger allocations come from the system, as zeros.
_FROM_THE_HEAP_BYTES = 32 << 20
# A copy may have to record both of its operands first.
_ROOM_FOR_CONSTANTS = 2
# The file that exists in a recording's folder while Triton compiles, which is not the port's own time.
COMPILING = "compiling"


@dataclass
class Buffer:
    number: int
    memory: torch.Tensor
    # Names the data that it holds, whose values the host does not have. None while the host has them.
    data: str | None = None
    unwritten: bool = False
    # The constant that replay has in it.
    constant: str | None = None
    exposed: bool = False
    is_input: bool = False


def solution_line() -> int | None:
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename != SOLUTION:
        frame = frame.f_back
    return frame.f_lineno if frame.f_back else None


def refuse(kind: str, message: str) -> FindingError:
    return FindingError(Finding(kind=kind, message=message, file=SOLUTION, line=solution_line()))


def _untraced() -> torch._C._DisableTorchDispatch:
    return torch._C._DisableTorchDispatch()


class Recorder(TraceWriter):
    static_prints: Printed | None = None

    def __init__(self, recording: Recording, layout: CaseLayout, memory: list[torch.Tensor]) -> None:
        super().__init__(recording.trace, CaseTrace(id=layout.id))
        self._recording = recording
        self._buffers: dict[int, Buffer] = {}
        self._is_only_printing = False
        self.device_values = DeviceValues()
        for number, content in enumerate(memory):
            buffer = self.buffer(content)
            buffer.is_input = True
            keys = [key for key, item in layout.inputs.items() if item.view and item.view.buffer == number]
            if number in layout.readable:
                buffer.constant = digest(_pattern(content).tobytes())
                self.device_values.add(content, keys[0])
            else:
                buffer.data = " or ".join(keys)

    def known(self, tensor: torch.Tensor) -> Buffer | None:
        """None for a tensor that has been the host's own affair so far."""
        return self._buffers.get(storage_key(tensor))

    def buffer(self, tensor: torch.Tensor) -> Buffer:
        if not (buffer := self.known(tensor)):
            with _untraced():
                buffer = self._buffers[storage_key(tensor)] = Buffer(
                    len(self._buffers), whole_storage(tensor)
                )
            self.case.buffers.append(0)
        # `resize_` can grow a storage.
        self.case.buffers[buffer.number] = tensor.untyped_storage().nbytes()
        return buffer

    def view(self, tensor: torch.Tensor) -> View:
        """The tensor as a step's operand. What the host has put in it becomes a constant first."""
        buffer = self.buffer(tensor)
        self._flush(buffer)
        return view_of(tensor, buffer.number)

    def _flush(self, buffer: Buffer) -> None:
        if buffer.data or buffer.unwritten or not self.case.buffers[buffer.number]:
            return
        content = _pattern(buffer.memory)
        key = digest(content.tobytes())
        if key != buffer.constant:
            buffer.constant = key
            self._recording.constants[key] = content.copy()
            # Not into the open choice: every configuration needs it.
            self.case.steps.append(Constant(buffer=buffer.number, key=key, line=solution_line()))

    def add(self, step: PlainStep) -> None:
        if len(self.case.steps) >= MAX_STEPS - _ROOM_FOR_CONSTANTS:
            raise refuse(
                "host_limit", f"the host makes more than {MAX_STEPS:,} launches and copies in one call."
            )
        super().add(step)

    def line(self) -> int | None:
        return solution_line()

    @contextmanager
    def compiling(self) -> Iterator[None]:
        marker = Path(tempfile.gettempdir(), COMPILING)
        marker.write_bytes(b"")
        try:
            with printing_to(self.static_prints):
                yield
        finally:
            marker.unlink(missing_ok=True)

    def host_touches(self, tensor: torch.Tensor) -> None:
        if (buffer := self.known(tensor)) and buffer.unwritten and not buffer.data:
            self.give_up_if_printing()
            with _untraced():
                poison(tensor)
            buffer.unwritten = False

    def finish(self, outputs: dict[str, torch.Tensor]) -> CaseTrace:
        self.case.outputs = {key: self.view(tensor) for key, tensor in outputs.items()}
        for buffer in self._buffers.values():
            if buffer.is_input:
                self._flush(buffer)
            elif (buffer.data or buffer.unwritten) and len(buffer.memory) <= _FROM_THE_HEAP_BYTES:
                # A port may keep this as a workspace, and the next call would record its leftovers.
                poison(buffer.memory)
        return self.case

    def allocated(self, tensor: torch.Tensor) -> None:
        self.buffer(tensor).unwritten = True

    def address_of(self, tensor: torch.Tensor) -> int:
        buffer = self.buffer(tensor)
        buffer.exposed = True
        return buffer_address(buffer.number, byte_offset(tensor))

    def reading(self, tensor: torch.Tensor, how: str) -> None:
        if (buffer := self.known(tensor)) and buffer.data:
            self.give_up_if_printing()
            message = f"the host reads the values of {buffer.data} ({how}), which only kernels may see."
            raise refuse(
                "host_read", message + " Load them in the kernel, or use the contract's host-readable inputs."
            )
        self.host_touches(tensor)
        self.note_read(self.device_values.origin_of([tensor]))

    @contextmanager
    def only_printing(self) -> Iterator[None]:
        """Around a statement whose only effect is to print or to log."""
        before, self._is_only_printing = self._is_only_printing, True
        try:
            yield
        except NotShown:
            show(f"[Line {solution_line()} is not printed: it needs values, which a recording lacks.]\n")
        finally:
            self._is_only_printing = before

    def give_up_if_printing(self) -> None:
        if self._is_only_printing:
            self._note_print()
            raise NotShown

    def text_for(self, tensor: torch.Tensor) -> str | None:
        """What a tensor is printed as, or None if the host has its values."""
        buffer = self.known(tensor)
        if not (buffer and (buffer.data or buffer.unwritten)):
            self.reading(tensor, "repr")
            return None
        self._note_print()
        return f"tensor(<no values in a recording>, size={tuple(tensor.shape)}, dtype={tensor.dtype})"

    def _note_print(self) -> None:
        self.case.prints_data_at = self.case.prints_data_at or solution_line()

    def note_read(self, key: str | None) -> None:
        if key and key not in self.case.device_reads:
            self.case.device_reads[key] = solution_line()

    def launch(
        self, kernel: Kernel, grid: tuple[int, int, int], arguments: Sequence[torch.Tensor | int | float]
    ) -> None:
        try:
            module = parse(kernel.ttir)
            written = writes(module)
            has_table = uses_addresses(module)
        except UnreadableIR:
            # Replay will report it as the fault of ours that it is.
            written = Reach(frozenset(range(len(arguments))), through_addresses=False)
            has_table = False
        reachable = [buffer for buffer in self._buffers.values() if buffer.exposed and has_table]
        for buffer in reachable:
            self._flush(buffer)
        super().launch(kernel, grid, arguments)
        results = [
            (f"{kernel.name}'s {kernel.parameters[i]}", self.buffer(item))
            for i, item in enumerate(arguments)
            if i in written.arguments and isinstance(item, torch.Tensor)
        ]
        if written.through_addresses:
            results += [(f"a result of {kernel.name}", buffer) for buffer in reachable]
        for name, buffer in results:
            buffer.data = buffer.data or name


def _pattern(memory: torch.Tensor) -> np.ndarray:
    """The storage's bytes, or just the first few where they repeat, as after `torch.zeros`."""
    with _untraced(), torch._C.DisableTorchFunction():
        content = whole_storage(memory).numpy()
    for size in (1, 2, 4, 8):
        if len(content) and len(content) % size == 0:
            words = content.view(f"u{size}")
            if words.min() == words.max():
                return content[:size]
    return content

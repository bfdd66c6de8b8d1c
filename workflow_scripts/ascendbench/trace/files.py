"""Writes a trace, and reads one back as the untrusted input that it is. Nothing is ever unpickled."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from ascendbench.common.files import digest
from ascendbench.common.models import load_json
from ascendbench.corpus.formulas import DTYPES
from ascendbench.errors import TabError
from ascendbench.executor.addresses import span_elements
from ascendbench.trace.model import CaseTrace, Constant, Copy, Finish, Launch, Trace, View, views_of
from ascendbench.ttir.locations import without_locations

TRACE, CONSTANTS = "trace.json", "constants.safetensors"
MAX_CONSTANT_BYTES = 128 << 20
MAX_VIEW_ELEMENTS = 1 << 34


class BadTrace(TabError):
    """No recorder wrote this: the candidate tampered with its trace, or went past a limit."""


@dataclass
class Recording:
    trace: Trace
    constants: dict[str, np.ndarray]

    def write(self, folder: Path) -> None:
        (folder / CONSTANTS).write_bytes(safetensors.numpy.save(self.constants))
        # Python's JSON keeps the infinities that kernels take as arguments.
        (folder / TRACE).write_text(json.dumps(self.trace.model_dump()))

    @staticmethod
    def read(folder: Path) -> Recording:
        try:
            trace = load_json(Trace, folder / TRACE)
            if (folder / CONSTANTS).stat().st_size > MAX_CONSTANT_BYTES:
                raise BadTrace(f"The host made more than {MAX_CONSTANT_BYTES >> 20} MiB of constants.")
            constants = safetensors.numpy.load((folder / CONSTANTS).read_bytes())
            # JSON can spell half of a surrogate pair, which no later step could hash or print.
            json.dumps(trace.model_dump(), ensure_ascii=False).encode()
        except TabError as error:
            raise BadTrace(str(error).replace(f"{folder}/", "")) from error
        except UnicodeEncodeError as error:
            raise BadTrace("The trace holds text that is not Unicode.") from error
        except (OSError, ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
            raise BadTrace(f"The trace's constants are unreadable ({type(error).__name__}).") from error
        _expect(
            all(content.dtype == np.uint8 and content.ndim == 1 for content in constants.values()),
            "a constant is not a string of bytes",
        )
        recording = Recording(trace, constants)
        for case in trace.cases:
            recording._check(case)
        return recording

    def _check(self, case: CaseTrace) -> None:
        for step in case.every_step():
            if isinstance(step, Launch):
                kernels = self.trace.kernels
                fits = step.kernel < len(kernels) and len(kernels[step.kernel].parameters) == len(
                    step.arguments
                )
                _expect(fits, "a launch fits no kernel")
            if isinstance(step, Constant):
                _expect(step.key in self.constants, "a constant is missing")
                size = len(self.constants[step.key])
                _expect(
                    step.buffer < len(case.buffers) and size and case.buffers[step.buffer] % size == 0,
                    "a constant fits no buffer",
                )
            for view in views_of(step):
                _check_view(view, case.buffers)
            if isinstance(step, Copy | Finish):
                # Or a few bytes of trace could ask for billions of writes to the same place.
                written = math.prod(step.target.shape) * DTYPES[step.target.dtype].itemsize
                _expect(written <= case.buffers[step.target.buffer], "a copy's target overlaps itself")
        for view in case.outputs.values():
            _check_view(view, case.buffers)

    def fingerprint(self) -> str:
        """Covers all that decides the outputs, and no source location: a new comment draws the same data."""
        document = self.trace.model_dump(exclude={"printed"})
        for kernel in document["kernels"]:
            kernel["ttir"] = without_locations(kernel["ttir"])
        for case in document["cases"]:
            case["failure"] = None
            del case["device_reads"], case["prints_data_at"]
            _forget_lines(case["steps"])
        return digest(
            json.dumps(document),
            *(part for key in sorted(self.constants) for part in (key, self.constants[key].tobytes())),
        )


def _forget_lines(steps: list[dict[str, Any]]) -> None:
    for step in steps:
        step["line"] = None
        step.pop("findings", None)
        for choice in step.get("choices", []):
            # The reason may quote a line.
            choice["dropped"] = choice["dropped"] is not None
            _forget_lines(choice["steps"])


def _expect(condition: object, problem: str) -> None:
    if not condition:
        raise BadTrace(f"The trace is inconsistent: {problem}.")


def _check_view(view: View, buffers: list[int]) -> None:
    _expect(view.buffer < len(buffers) and len(view.shape) == len(view.strides), "a view has no buffer")
    _expect(math.prod(max(extent, 1) for extent in view.shape) <= MAX_VIEW_ELEMENTS, "a view is too large")
    if span := span_elements(tuple(view.shape), tuple(view.strides)):
        _expect(
            (view.offset + span) * DTYPES[view.dtype].itemsize <= buffers[view.buffer],
            "a view leaves its buffer",
        )

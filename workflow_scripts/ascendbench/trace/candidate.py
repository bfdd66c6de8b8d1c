"""What runs in the sandbox: imports a solution, calls it on hollow inputs, and writes the trace."""

from __future__ import annotations

import json
import random
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import torch

from ascendbench.common.files import digest
from ascendbench.common.python_source import declaring_utf8
from ascendbench.executor.poison import poison
from ascendbench.fake_device.lacking import Lacking
from ascendbench.frontend.jit import with_constexpr
from ascendbench.frontend.session import attached
from ascendbench.integrity.imports import ENGINES, ONE_FILE, may_be_a_helper
from ascendbench.integrity.static_check import ENTRY_POINT
from ascendbench.schemas.findings import NOT_EMULATED, Finding, FindingError
from ascendbench.schemas.printed import Printed
from ascendbench.submissions.layout import SOLUTION
from ascendbench.trace import debug_prints
from ascendbench.trace.files import Recording
from ascendbench.trace.host_ops import HostOps
from ascendbench.trace.layout import CaseLayout, Request, Variation
from ascendbench.trace.model import CaseTrace, Trace
from ascendbench.trace.printing import printing_to
from ascendbench.trace.recorder import Recorder

REQUEST = "request.json"


def record(folder: Path) -> None:
    """`folder` is the working directory, so that the TTIR names the solution without a path."""
    request = Request.model_validate(json.loads((folder / REQUEST).read_text()))
    _be_the_same_everywhere()
    port = _Port(request)
    trace = port.recording.trace
    failure = port.load(folder / SOLUTION)
    for number, layout in enumerate(request.cases):
        # Every other case is graded on a second call, so a port that remembers its results is found out.
        calls = 2 if number % 2 else 1
        trace.cases.append(CaseTrace(id=layout.id, failure=failure) if failure else port.run(layout, calls))
    trace.printed = [item for item in port.printed if item.text]
    (_varied(port.recording, request.variation) if request.variation else port.recording).write(folder)


def _be_the_same_everywhere() -> None:
    """A verdict must repeat, even for host code that draws random numbers or looks for an engine."""
    random.seed(0)
    np.random.seed(0)
    torch.default_generator.manual_seed(0)
    sys.modules.update(dict.fromkeys(ENGINES))  # type: ignore[arg-type]


class _Port:
    def __init__(self, request: Request) -> None:
        self.recording = Recording(Trace(), {})
        self._request = request
        self._on_import = Printed(source="print")
        self._static_prints = Printed(source="static_print")
        self.printed = [self._on_import, self._static_prints]
        self._module = sys.modules["solution"] = ModuleType("solution")
        self._module.__file__ = SOLUTION

    def load(self, path: Path) -> Finding | None:
        """Imports it. Returns why that failed, if it did."""
        recorder = _Importing(self.recording, CaseLayout(id="", buffers=[], inputs={}, readable={}), [])
        source = path.read_text("utf-8")
        if (mended := declaring_utf8(source)) != source:
            # Triton reads each kernel from the file, and goes by the coding line.
            path.write_text(mended, "utf-8")
        try:
            code = debug_prints.compiled(mended.removeprefix("\ufeff"))
            with self._attached(recorder), printing_to(self._on_import):
                exec(code, vars(self._module))
        except (Exception, SystemExit) as error:
            return _finding(error)
        return None

    def run(self, layout: CaseLayout, calls: int) -> CaseTrace:
        """Gives the trace of the last call, and keeps what the first one prints."""
        is_shown = layout.id not in self._request.silent
        self.printed.append(printed := Printed(source="print", case=layout.id))
        try:
            for call in range(calls):
                with printing_to(printed if is_shown and not call else None):
                    case = self._call(layout, is_shown)
        except (Exception, SystemExit) as error:
            return CaseTrace(id=layout.id, failure=_finding(error))
        return case

    def _call(self, layout: CaseLayout, is_shown: bool) -> CaseTrace:
        entry: Callable[[dict[str, Any]], Any] = getattr(self._module, ENTRY_POINT)
        inputs, memory = layout.hollow_inputs()
        recorder = Recorder(self.recording, layout, memory)
        recorder.pinned = self._request.pinned
        recorder.static_prints = self._static_prints if is_shown else None
        with self._attached(recorder), HostOps(recorder):
            outputs = entry(inputs)
        return recorder.finish(_checked(outputs))

    @contextmanager
    def _attached(self, recorder: Recorder) -> Iterator[None]:
        setattr(self._module, debug_prints.GUARD, recorder.only_printing)
        with attached(recorder, self._request.target), debug_prints.tensors_read_as(recorder.text_for):
            yield


def _varied(recording: Recording, wanted: Variation) -> Recording:
    kernels = (kernel for kernel in recording.trace.kernels if digest(kernel.ttir) == wanted.kernel)
    varied = (with_constexpr(kernel, wanted.name, wanted.value) for kernel in kernels)
    cases = [CaseTrace(id=case.id) for case in recording.trace.cases]
    return Recording(Trace(kernels=[kernel for kernel in varied if kernel], cases=cases), {})


class _Importing(Recorder):
    """Tensors made at import outlive every call, so no one call's trace can account for them."""

    def launch(self, *args: Any) -> None:
        raise RuntimeError(f"a kernel is launched while the file is imported. Launch it in {ENTRY_POINT}.")

    def address_of(self, tensor: torch.Tensor) -> int:
        raise RuntimeError(f"data_ptr() is taken while the file is imported. Take it in {ENTRY_POINT}.")

    def allocated(self, tensor: torch.Tensor) -> None:
        poison(tensor)


def _checked(outputs: Any) -> dict[str, torch.Tensor]:
    if not isinstance(outputs, Mapping):
        raise _broken_contract(
            f"{ENTRY_POINT} returns {type(outputs).__name__}, but it must return a dict of tensors."
        )
    tensors = {str(key): value for key, value in outputs.items() if value is not None}
    for key, value in tensors.items():
        if type(value) not in (torch.Tensor, torch.nn.Parameter):
            raise _broken_contract(
                f"the output {key!r} is a {type(value).__name__}, but it must be a plain tensor."
            )
    return tensors


def _broken_contract(message: str) -> FindingError:
    return FindingError(Finding(kind="contract", message=message, file=SOLUTION))


def _finding(error: BaseException) -> Finding:
    """Triton's errors and the recorder's carry their own."""
    if isinstance(finding := getattr(error, "finding", None), Finding):
        return finding
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == SOLUTION
    ]
    message = f"{type(error).__name__}: {error}"[:600].removesuffix(": ")
    if isinstance(error, Lacking) and not error.may_be_misspelt:
        return Finding(
            kind=NOT_EMULATED, message=str(error), file=SOLUTION, line=lines[-1] if lines else None
        )
    if isinstance(error, ModuleNotFoundError):
        message = _about_missing_module(error.name or "", message)
    return Finding(kind="host_error", message=message, file=SOLUTION, line=lines[-1] if lines else None)


def _about_missing_module(name: str, message: str) -> str:
    if name.partition(".")[0] in ENGINES:
        return f"ModuleNotFoundError: a grade has no {name!r}. {ONE_FILE}"
    return f"{message}. {ONE_FILE}" if may_be_a_helper(name) else message

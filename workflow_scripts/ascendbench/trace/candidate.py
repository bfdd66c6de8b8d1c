"""What runs in the sandbox: imports a solution, calls it on hollow inputs, and writes the trace."""

from __future__ import annotations

import json
import random
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import torch

from ascendbench.common.files import digest
from ascendbench.executor.poison import poison
from ascendbench.frontend.jit import with_constexpr
from ascendbench.frontend.session import attached
from ascendbench.integrity.static_check import ENTRY_POINT
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.printed import Printed
from ascendbench.submissions.layout import SOLUTION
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
    recording = Recording(Trace(), {})
    module = sys.modules["solution"] = ModuleType("solution")
    module.__file__ = SOLUTION
    # A verdict must repeat, even for host code that draws random numbers.
    random.seed(0)
    np.random.seed(0)
    torch.default_generator.manual_seed(0)
    failure, static = None, Printed(source="static_print")
    printed = [Printed(source="print"), static]
    importing = _Importing(recording, CaseLayout(id="", buffers=[], inputs={}, readable={}), [])
    try:
        code = compile((folder / SOLUTION).read_text("utf-8"), SOLUTION, "exec", dont_inherit=True)
        with attached(importing, request.target), printing_to(printed[0]):
            exec(code, vars(module))
    except (Exception, SystemExit) as error:
        failure = _finding(error)
    for number, layout in enumerate(request.cases):
        case, is_shown = CaseTrace(id=layout.id, failure=failure), layout.id not in request.silent
        printed.append(Printed(source="print", case=layout.id))
        try:
            # Every other case is graded on a second call, so a port that remembers its results is found out.
            for call in range(0 if failure else 1 + number % 2):
                with printing_to(printed[-1] if is_shown and not call else None):
                    case = _call(module, recording, layout, request, static if is_shown else None)
        except (Exception, SystemExit) as error:
            case = CaseTrace(id=layout.id, failure=_finding(error))
        recording.trace.cases.append(case)
    recording.trace.printed = [item for item in printed if item.text]
    (_varied(recording, request.variation) if request.variation else recording).write(folder)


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


def _call(
    module: ModuleType,
    recording: Recording,
    layout: CaseLayout,
    request: Request,
    static_prints: Printed | None,
) -> CaseTrace:
    entry: Callable[[dict[str, Any]], Any] = getattr(module, ENTRY_POINT)
    inputs, memory = layout.hollow_inputs()
    recorder = Recorder(recording, layout, memory)
    recorder.pinned, recorder.static_prints = request.pinned, static_prints
    with attached(recorder, request.target), HostOps(recorder):
        outputs = entry(inputs)
    if not isinstance(outputs, Mapping):
        raise _broken_contract(
            f"{ENTRY_POINT} returns {type(outputs).__name__}, but it must return a dict of tensors."
        )
    outputs = {str(key): value for key, value in outputs.items() if value is not None}
    for key, value in outputs.items():
        if type(value) not in (torch.Tensor, torch.nn.Parameter):
            raise _broken_contract(
                f"the output {key!r} is a {type(value).__name__}, but it must be a plain tensor."
            )
    return recorder.finish(outputs)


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
    return Finding(kind="host_error", message=message, file=SOLUTION, line=lines[-1] if lines else None)

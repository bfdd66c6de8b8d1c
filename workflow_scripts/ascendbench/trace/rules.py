"""What a host may do with data. This is checked on the trace, outside the candidate's reach."""

from __future__ import annotations

import functools

from ascendbench.corpus.spec import TaskSpec
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.submissions.layout import SOLUTION
from ascendbench.trace.model import CaseTrace, Constant, Copy, Finish, Launch, PlainStep, Trace, View
from ascendbench.ttir.effects import Reach, writes
from ascendbench.ttir.parser import parse

_ABSENT_ON_DEVICE = ("float8_e4m3fn", "float8_e5m2", "float64")


class HostRules:
    """Follows, step by step, which buffers hold data and which hold what kernels stored."""

    def __init__(self, spec: TaskSpec, data: set[int]) -> None:
        self._spec = spec
        self._data = set(data)
        self.from_kernels: set[int] = set()

    def stored(self, buffers: set[int]) -> None:
        self._data |= buffers
        self.from_kernels |= buffers

    def admit(self, step: Constant | Copy | Finish) -> None:
        if isinstance(step, Constant):
            self.from_kernels.discard(step.buffer)
        elif isinstance(step, Finish):
            if step.name not in self._spec.finishing_ops:
                raise _refusal(step, f"torch computes `{step.name}` on data, which this task does not allow.")
            if any(operand.buffer not in self.from_kernels for operand in step.operands):
                raise _refusal(step, f"`{step.name}` is allowed on kernels' results only, not on inputs.")
            _check_cast(step, step.operands[0])
            self.stored({step.target.buffer})
        elif step.source.buffer in self._data:
            if self._spec.data_movement:
                raise _refusal(step, "the host copies or casts data, and moving data is this task's work.")
            _check_cast(step, step.source)
            self._data.add(step.target.buffer)
            if step.source.buffer in self.from_kernels:
                self.from_kernels.add(step.target.buffer)


def may_come_from_kernels(trace: Trace, case: CaseTrace, rules: HostRules) -> set[int]:
    """Holds a case that is not replayed to the rules, taking each kernel to store wherever it might."""
    written = functools.cache(lambda kernel: writes(parse(trace.kernels[kernel].ttir)))
    for step in case.every_step():
        if not isinstance(step, Launch):
            rules.admit(step)
        elif written(step.kernel).through_addresses:
            rules.from_kernels |= set(range(len(case.buffers)))
        else:
            rules.stored(buffers_reached(step, written(step.kernel)))
    return rules.from_kernels


def buffers_reached(launch: Launch, reach: Reach) -> set[int]:
    arguments = (item for position, item in enumerate(launch.arguments) if position in reach.arguments)
    return {item.buffer for item in arguments if isinstance(item, View)}


def _check_cast(step: Copy | Finish, source: View) -> None:
    dtypes = {source.dtype, step.target.dtype}
    if len(dtypes) > 1 and dtypes.intersection(_ABSENT_ON_DEVICE):
        cast = f"{source.dtype} to {step.target.dtype}"
        raise _refusal(step, f"the host casts {cast}, but a 910B has neither fp8 nor fp64.")


def _refusal(step: PlainStep, problem: str) -> FindingError:
    message = f"{problem} Move that into the kernel."
    return FindingError(Finding(kind="host_compute", message=message, file=SOLUTION, line=step.line))

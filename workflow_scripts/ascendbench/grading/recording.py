"""Has a solution recorded on a task's cases."""

from __future__ import annotations

import errno
import itertools
import json
import os
import signal
from contextlib import suppress
from dataclasses import dataclass, replace

import torch

from ascendbench.common.files import digest
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.errors import HarnessFault, Unemulable
from ascendbench.fake_device.target import Target
from ascendbench.integrity.process_isolation import Outcome
from ascendbench.processes.ending import describe_exit
from ascendbench.processes.scratch import temporary_folder
from ascendbench.schemas.findings import NOT_EMULATED
from ascendbench.schemas.kernel import Kernel, Setting
from ascendbench.settings import Settings
from ascendbench.submissions.layout import SOLUTION
from ascendbench.trace.candidate import REQUEST
from ascendbench.trace.client import RecordingServer
from ascendbench.trace.files import BadTrace, Recording
from ascendbench.trace.layout import CaseLayout, Placed, Request, Variation
from ascendbench.trace.model import Trace, launches_of

# Building a case just to learn its layout takes longer than recording it, so a warm grader remembers.
_descriptions: dict[tuple[Task, str], tuple[CaseLayout, dict[str, torch.Tensor]]] = {}


@dataclass
class Recorded:
    outcome: Outcome
    # None when the process did not finish.
    recording: Recording | None


def describe(task: Task, case: Case) -> tuple[CaseLayout, dict[str, torch.Tensor]]:
    """What the candidate is told about a case, and the outputs that the contract wants from it."""
    key = task, case.model_dump_json()
    if key not in _descriptions:
        inputs = task.build(case, None)
        _descriptions[key] = Placed.of(inputs, task.spec.host_readable).layout(case.id), task.outputs(inputs)
    return _descriptions[key]


def record(
    server: RecordingServer,
    task: Task,
    source: str,
    cases: list[Case],
    settings: Settings,
    pinned: dict[str, list[dict[str, Setting]]] | None = None,
    proxy_capability: int | None = None,
    variation: Variation | None = None,
) -> Recorded:
    """Raises BadTrace for a trace that is not a recording of these cases."""
    target = Target.of_chip(settings.soc, proxy_capability)
    if not proxy_capability:
        target = replace(target, dialect=server.dialect)
    request = Request(
        target=target,
        cases=[describe(task, case)[0] for case in cases],
        pinned=pinned or {},
        silent=[case.id for case in cases if not task.spec.is_public(case)],
        variation=variation,
    )
    with temporary_folder(server.scratch()) as folder:
        (folder / SOLUTION).write_text(source, "utf-8")
        (folder / REQUEST).write_text(json.dumps(request.model_dump()))
        outcome = server.run(folder, settings, [task.folder])
        # The sandbox's own limits end otherwise, so a trace that could not be written is the machine's fault.
        for code in (errno.ENOSPC, errno.EDQUOT):
            if outcome.status == "raised" and f"OSError: [Errno {code}]" in outcome.detail:
                raise OSError(code, os.strerror(code))
        if outcome.status == "crashed" and describe_exit(-signal.SIGKILL) in outcome.detail:
            raise HarnessFault("The port's process was killed from outside, perhaps for lack of memory.")
        recording = Recording.read(folder) if outcome.status == "ok" else None
    if recording and [case.id for case in recording.trace.cases] != [case.id for case in cases]:
        raise BadTrace("The trace is inconsistent: its cases are not the task's.")
    if recording:
        _require_emulated(recording.trace)
    return Recorded(outcome, recording)


def _require_emulated(trace: Trace) -> None:
    for case in trace.cases:
        if case.failure and case.failure.kind == NOT_EMULATED:
            raise Unemulable(str(case.failure))


@dataclass(frozen=True)
class Respecialiser:
    """The front end runs a port's code, so each new kernel takes a recording of one case."""

    server: RecordingServer
    task: Task
    source: str
    cases: list[Case]
    trace: Trace
    settings: Settings

    def __call__(self, kernel: Kernel, name: str, value: int) -> Kernel | None:
        launching = (
            case
            for case, recorded in zip(self.cases, self.trace.cases, strict=True)
            if any(self.trace.kernels[step.kernel] == kernel for step in launches_of(recorded.every_step()))
        )
        variation = Variation(kernel=digest(kernel.ttir), name=name, value=value)
        with suppress(BadTrace, Unemulable):
            cases = list(itertools.islice(launching, 1))
            again = record(self.server, self.task, self.source, cases, self.settings, variation=variation)
            if again.recording:
                return next(iter(again.recording.trace.kernels), None)
        return None

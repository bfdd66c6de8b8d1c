"""The only process that touches a card. It replays a trace, and sees no port's Python and no oracle's result.

python -m ascendbench.device.worker FOLDER
"""

from __future__ import annotations

import functools
import os
import signal
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import safetensors.numpy
import torch

from ascendbench.common.files import write_json
from ascendbench.common.models import load_json
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import load_task
from ascendbench.device.binaries import MARKER_KERNEL, Binary
from ascendbench.device.card_locks import take_card
from ascendbench.device.card_memory import CardMemory
from ascendbench.device.cards import Card, card_for
from ascendbench.device.draws import Draws
from ascendbench.device.plan import BLAME, PLAN, REPORT, Blame, Plan, SavedCall, WorkerReport
from ascendbench.errors import HarnessFault, TabError
from ascendbench.trace.files import Recording
from ascendbench.trace.layout import Placed
from ascendbench.trace.model import CaseTrace, Choice, Constant, Launch, PlainStep, Tuned, launches_of

_LONGEST_MESSAGE = 600


class PortFailed(Exception):
    """The blame file has the reason."""


class Worker:
    def __init__(self, folder: Path, plan: Plan, card: Card, recording: Recording) -> None:
        self._folder, self._plan, self._card = folder, plan, card
        self._recording = recording
        self._traces = {trace.id: trace for trace in self._recording.trace.cases}
        self._binaries: dict[tuple[int, bool], Binary] = {}
        # It is built as a port's kernels are, so a node that cannot compile fails here and blames no port.
        self._marker = Binary(MARKER_KERNEL, adapter=card.adapter)
        self.report = WorkerReport()

    def compile(self) -> None:
        """Fill Triton's cache, so that the other workers do not compile while they hold a card."""
        for case in self._plan.cases:
            trace = self._narrowed(case)
            self.report.choices[case.id] = [[choice.config for choice in s.choices] for s in trace.tuned]
            for variant in range(trace.variants):
                self._compiles(case, list(trace.plain_steps(variant)))

    def check(self, draws: Draws) -> None:
        for case in self._plan.cases:
            inputs = list(draws.for_next_case())
            trace = self._narrowed(case)
            for variant in range(trace.variants):
                self._run(case, trace, variant, inputs)

    def time(self, draws: Draws) -> None:
        (case,) = self._plan.cases
        trace = self._traces[case.id]
        for step, config in zip(trace.tuned, self._plan.configs, strict=True):
            step.choices = [choice for choice in step.usable if choice.config == config]
        with self._card.profiled(self.report.rows):
            self._run(case, trace, 0, draws.for_next_case())

    @functools.cached_property
    def _flag(self) -> torch.Tensor:
        return torch.empty(8, dtype=torch.int32, device=self._card.device)

    def _narrowed(self, case: Case) -> CaseTrace:
        trace = self._traces[case.id]
        for step in trace.tuned:
            step.choices = self._worth_checking(case, step)
        return trace

    def _worth_checking(self, case: Case, step: Tuned) -> list[Choice]:
        """The shortlisted configurations that compile here, or else the first that does."""
        listed = [choice for choice in step.usable if choice.config in self._plan.configs]
        if compiling := [choice for choice in listed if self._compiles(case, choice.steps)]:
            return compiling
        for choice in step.usable:
            if choice not in listed and self._compiles(case, choice.steps):
                return [choice]
        # With none, running the first one reports why.
        return [step.choice(0)]

    def _compiles(self, case: Case, steps: list[PlainStep]) -> bool:
        try:
            self._compile(case, steps)
        except PortFailed:
            (self._folder / BLAME).unlink()
            return False
        return True

    def _compile(self, case: Case, steps: list[PlainStep]) -> list[Binary]:
        """The binary of each launch."""
        keys = [(step.kernel, step.all_blocks_parallel) for step in launches_of(steps)]
        for number, lifted in keys:
            if (number, lifted) in self._binaries:
                continue
            kernel = self._recording.trace.kernels[number]
            with self._blaming(case, f"compiling {kernel.name}"):
                self._binaries[number, lifted] = Binary(kernel, lifted, self._card.adapter)
        return [self._binaries[key] for key in keys]

    def _run(self, case: Case, trace: CaseTrace, variant: int, inputs: Iterable[Placed]) -> None:
        steps = [s for s in trace.plain_steps(variant) if not isinstance(s, Launch) or min(s.grid) > 0]
        binaries = self._compile(case, steps)
        self.report.launched = [self._card.profiled_name(binary.compiled) for binary in binaries]
        kernels = self._recording.trace.kernels
        self.report.functions = [kernels[step.kernel].name for step in launches_of(steps)]
        constants = {s.key: self._recording.constants[s.key] for s in steps if isinstance(s, Constant)}
        holds_addresses = any(binary.uses_addresses for binary in binaries)
        memory = CardMemory(trace.buffers, self._plan.calls, self._card.device, holds_addresses)
        for call, placed in enumerate(inputs):
            memory.load(call, placed, constants)
            if self._plan.action == "time":
                self._card.clear_l2()
            self._mark()
            with self._blaming(case, "the call"):
                self._call(steps, memory)
                self._mark()
            if call in self._plan.kept:
                self._keep(trace, variant, call, memory)

    def _call(self, steps: list[PlainStep], memory: CardMemory) -> None:
        for step in steps:
            if isinstance(step, Launch):
                binary = self._binaries[step.kernel, step.all_blocks_parallel]
                binary.launch(step.grid, [memory.argument(item) for item in step.arguments])
            elif isinstance(step, Constant):
                memory.set_constant(step)
            else:
                memory.apply(step, {})

    def _mark(self) -> None:
        self._marker.launch((1, 1, 1), [self._flag])
        self._card.synchronize()

    def _keep(self, trace: CaseTrace, variant: int, call: int, memory: CardMemory) -> None:
        file = self._folder / f"remains_{len(self.report.remains)}.safetensors"
        buffers = memory.remains({view.buffer for view in trace.outputs.values()})
        safetensors.numpy.save_file({str(number): raw.numpy() for number, raw in buffers.items()}, file)
        configs = [step.choice(variant).config for step in trace.tuned]
        self.report.remains.append(SavedCall(case=trace.id, configs=configs, call=call, file=file))

    @contextmanager
    def _blaming(self, case: Case, what: str) -> Iterator[None]:
        """The blame is written beforehand, since a crash or the alarm ends the process at once."""

        def blame(problem: str) -> None:
            write_json(self._folder / BLAME, Blame(case=case.id, message=f"{what} {problem}").model_dump())

        blame(f"crashed, or took more than {self._plan.call_seconds:g} s.")
        signal.setitimer(signal.ITIMER_REAL, self._plan.call_seconds)
        try:
            yield
        except (HarnessFault, OSError, MemoryError):
            (self._folder / BLAME).unlink()
            raise
        except Exception as error:
            message = " ".join(str(error).split())[:_LONGEST_MESSAGE]
            blame(f"fails on the device: {type(error).__name__}: {message}")
            raise PortFailed from error
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        (self._folder / BLAME).unlink()


def work(folder: Path) -> WorkerReport:
    plan = load_json(Plan, folder / PLAN)
    card = card_for(plan.backend)
    if plan.action == "probe":
        card.open(0)
        return WorkerReport(node=card.describe())
    recording = Recording.read(plan.trace)
    if plan.action == "compile":
        card.open(0)
        worker = Worker(folder, plan, card, recording)
        worker.compile()
        return worker.report
    card.prepare(is_timing=plan.action == "time")
    draws = Draws(load_task(plan.task), plan)
    # It stays held until this process ends, as its memory and msprof's session do. msprof starts on a card
    # when the program opens it, and exports after the program has ended.
    index, _ = take_card(plan.cards)
    held_since = time.monotonic()
    card.open(index)
    worker = Worker(folder, plan, card, recording)
    if plan.action == "check":
        worker.check(draws)
    else:
        worker.time(draws)
    return worker.report.model_copy(update={"held_since": held_since})


def main(folder: Path) -> None:
    # The threads that draw inputs are the parallelism here.
    torch.set_num_threads(1)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    try:
        report = work(folder)
    except TabError as error:
        report = WorkerReport(fault=str(error))
    write_json(folder / REPORT, report.model_dump(mode="json"))
    if torch.cuda.is_initialized():
        # Python's own ending would hold the card for another second. msprof needs it, to write its files.
        os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

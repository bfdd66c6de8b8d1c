"""Takes a trace through the analysis, and marks the configurations that a device would drop."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from ascendbench.analysis.launches import Analysis, Build
from ascendbench.ascend.compiler import Fit
from ascendbench.ascend.diagnosis import Respecialise
from ascendbench.ascend.launch_rules import Call, Operand, grid_findings, tuning_findings
from ascendbench.chips import chip
from ascendbench.corpus.formulas import DTYPES
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import Kernel
from ascendbench.schemas.verdict import DroppedConfiguration, KernelResult
from ascendbench.settings import Settings
from ascendbench.submissions.layout import SOLUTION
from ascendbench.toolchain.installation import Toolchain
from ascendbench.trace.files import Recording
from ascendbench.trace.model import CaseTrace, Choice, Launch, Trace, Tuned, View, launches_of
from ascendbench.ttir.dialect import in_ascend_dialect
from ascendbench.ttir.ir import Location, finding_at

_MOST_REASON_CHARACTERS = 1000


def call_of(trace: Trace, step: Launch, tuned: Collection[str] = ()) -> Call:
    def operand(view: View) -> Operand:
        size = DTYPES[view.dtype].itemsize
        return Operand((view.buffer, view.offset * size), size, tuple(view.shape), tuple(view.strides))

    tensors = {
        position: operand(item) for position, item in enumerate(step.arguments) if isinstance(item, View)
    }
    return Call(
        trace.kernels[step.kernel], step.grid, tensors, step.all_blocks_parallel, _location(step), tuned
    )


@dataclass
class Runnable(Recording):
    """A recording for the executor: its kernels are as a card would run them."""

    # By kernel, for those that were compiled.
    fits: dict[int, Fit] = field(default_factory=dict)


class TraceAnalysis:
    def __init__(
        self,
        trace: Trace,
        settings: Settings,
        toolchain: Toolchain,
        threads: int,
        respecialise: Respecialise | None = None,
    ) -> None:
        self.trace = trace
        self.chip = chip(settings.soc)
        self.release = toolchain.rules
        self._analysis = Analysis(
            self.chip, toolchain, settings.limits.compile_seconds, threads, respecialise
        )
        # By the `id` of each choice that was dropped here.
        self._reasons: dict[int, Finding] = {}

    def fit(self, step: Launch) -> Fit:
        return self._analysis.fit(self._build(step))

    def fit_of(self, kernel: Kernel, all_blocks_parallel: bool) -> Fit:
        return self._analysis.fit(Build(kernel, all_blocks_parallel))

    def as_run(self, kernel: Kernel, all_blocks_parallel: bool) -> Kernel:
        return self._analysis.as_run(Build(kernel, all_blocks_parallel))

    def runnable(self, recording: Recording) -> Runnable:
        """`recording` is that of this trace. Configurations that have been dropped are not compiled."""
        steps = {step.kernel: step for case in recording.trace.cases for step in case.usable_launches()}
        self._analysis.compile_all(map(self._build, steps.values()))
        kernels = [
            self._analysis.as_run(self._build(steps[number]))
            if number in steps
            else kernel.with_ttir(in_ascend_dialect(kernel.ttir))
            for number, kernel in enumerate(self.trace.kernels)
        ]
        trace = recording.trace.model_copy(update={"kernels": kernels})
        return Runnable(
            trace, recording.constants, {number: self.fit(step) for number, step in steps.items()}
        )

    def drop(self, choice: Choice, reason: Finding | None) -> None:
        """Replay and the device runner then pass it over. Its first reason stands."""
        if reason and choice.dropped is None:
            choice.dropped = str(reason)
            self._reasons[id(choice)] = reason

    def reason(self, step: Tuned, choice: Choice) -> Finding:
        """Why it was dropped, here or by the front end."""
        return self._reasons.get(id(choice)) or finding_at(
            _location(step), "compile_error", str(choice.dropped)
        )

    def grid_error(self, steps: Iterable[object]) -> Finding | None:
        for step in launches_of(steps):
            for finding in grid_findings(call_of(self.trace, step), self.chip, self.release.name):
                if finding.severity == "error":
                    return finding
        return None

    def sift(self, cases: list[CaseTrace]) -> None:
        """Compile all that has not been dropped yet, and drop what does not compile or fit."""
        self._analysis.compile_all(self._build(step) for case in cases for step in case.usable_launches())
        for choice in (choice for case in cases for step in case.tuned for choice in step.usable):
            self.drop(choice, self._analysis.refusal(map(self._build, launches_of(choice.steps))))

    def findings(self, case: CaseTrace) -> list[Finding]:
        """Of a case that has been sifted."""
        findings: list[Finding] = []
        for step in case.steps:
            if isinstance(step, Tuned):
                findings += [*step.findings, *self._tuned(step)]
            else:
                findings += self._launched([step])
        return findings

    def obstacles(self, case: CaseTrace) -> list[Finding]:
        """The errors that stop a sifted case, whichever configurations are chosen."""
        errors = [finding for finding in self._launched(case.steps) if finding.severity == "error"]
        return errors + [self._none_left(step) for step in case.tuned if not step.usable]

    def kernels(self) -> list[KernelResult]:
        results: dict[tuple[int, bool], KernelResult] = {}
        for case in self.trace.cases:
            for step in launches_of(case.every_step()):
                key = step.kernel, step.all_blocks_parallel
                if key not in results:
                    results[key] = self._kernel_result(step)
                if case.id not in results[key].cases:
                    results[key].cases.append(case.id)
        return list(results.values())

    def dropped(self) -> list[DroppedConfiguration]:
        entries: dict[str, DroppedConfiguration] = {}
        for case in self.trace.cases:
            for entry in _dropped_in(case):
                entries.setdefault(repr((entry.kernel, entry.config, entry.case)), entry)
        return list(entries.values())

    def _kernel_result(self, step: Launch) -> KernelResult:
        fit = self.fit(step)
        return KernelResult(
            **self.trace.kernels[step.kernel].model_dump(include={"name", "constexprs", "options"}),
            cases=[],
            compiles=not fit.errors,
            buffers=fit.buffers,
            multibuffer_given_up=fit.multibuffer_given_up,
        )

    def _build(self, step: Launch) -> Build:
        return Build(self.trace.kernels[step.kernel], step.all_blocks_parallel)

    def _launched(self, steps: Iterable[object], tuned: Collection[str] = ()) -> list[Finding]:
        calls = (call_of(self.trace, step, tuned) for step in launches_of(steps))
        return [finding for call in calls for finding in self._analysis.findings(call, once_a_fault=True)]

    def _tuned(self, step: Tuned) -> Iterator[Finding]:
        if not step.usable:
            yield self._none_left(step)
            return
        # A device tries them all, so any error counts. It keeps the best, so a warning must hold for all.
        each = [self._launched(choice.steps, choice.config) for choice in step.usable]
        shared = set.intersection(*({(item.kind, item.line) for item in findings} for findings in each))
        for findings in each:
            yield from (
                item for item in findings if item.severity == "error" or (item.kind, item.line) in shared
            )
        if len(step.choices) > 1:
            for launch in launches_of(item for choice in step.usable for item in choice.steps):
                yield from tuning_findings(call_of(self.trace, launch), step.restored)

    def _none_left(self, step: Tuned) -> Finding:
        choice = step.choice(0)
        first = self.reason(step, choice)
        for launch in launches_of(choice.steps):
            if self.fit(launch).errors[:1] == [first]:
                first = self._analysis.diagnosed(self._build(launch), once_a_fault=True)[0]
        message = (
            f"no autotune configuration of {step.kernel} is usable. With {choice.config}: {first.message}"
        )
        return first.model_copy(update={"message": message})


def _dropped_in(case: CaseTrace) -> Iterator[DroppedConfiguration]:
    for step in case.tuned:
        for choice in step.choices:
            if choice.dropped is not None:
                reason = choice.dropped[:_MOST_REASON_CHARACTERS]
                yield DroppedConfiguration(
                    kernel=step.kernel, config=choice.config, case=case.id, reason=reason
                )


def _location(step: Launch | Tuned) -> Location | None:
    return None if step.line is None else Location(SOLUTION, step.line)

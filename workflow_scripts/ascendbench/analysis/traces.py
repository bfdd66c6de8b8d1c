"""Puts a trace through the Ascend compiler and the device rules."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from ascendbench.ascend.compiler import Fit
from ascendbench.ascend.kernel_rules import judge_kernel
from ascendbench.ascend.launch_rules import BatchWatch, Call, Operand, grid_findings, tuning_findings
from ascendbench.chips import Chip
from ascendbench.corpus.formulas import DTYPES
from ascendbench.errors import HarnessFault
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.verdict import DroppedConfiguration, KernelResult
from ascendbench.submissions.layout import SOLUTION
from ascendbench.trace.model import CaseTrace, Choice, Launch, Trace, Tuned, View
from ascendbench.ttir.ir import Location, finding_at

# What a device would stop at, whether this check, the front end or a replay finds it.
DEVICE_ERRORS = {"buffer_overflow", "compile_error", "grid_limit", "out_of_bounds"}
# A trace may hold thousands of kernels that each take the compiler's whole time limit.
_BUDGET_SECONDS = 1800


def not_checked(chip: Chip) -> list[str]:
    return [
        "the compiler's last step (hivmc), which needs CANN, and with it L0A and L0B",
        "other versions of the compiler, which disagree on a few kernels",
        "memory accesses in the performance cases, which are compiled but not run",
        *(
            ["buffer use below the capacity, which the compiler does not report for a 950"]
            if chip.arch == "a5"
            else []
        ),
    ]


def call_of(trace: Trace, step: Launch) -> Call:
    def operand(view: View) -> Operand:
        size = DTYPES[view.dtype].itemsize
        return Operand((view.buffer, view.offset * size), size, tuple(view.shape))

    tensors = {
        position: operand(item) for position, item in enumerate(step.arguments) if isinstance(item, View)
    }
    return Call(trace.kernels[step.kernel], step.grid, tensors, step.all_blocks_parallel, _location(step))


class DeviceCheck:
    """Compiles every kernel of a trace on construction. `judge` then takes the cases one by one."""

    def __init__(self, trace: Trace, chip: Chip, threads: int) -> None:
        self._trace, self._chip, self._batches = trace, chip, BatchWatch()
        self.dropped: list[DroppedConfiguration] = []
        self._cases: dict[tuple[int, bool], dict[str, None]] = {}
        for case in trace.cases:
            for step in _launches(case.every_step()):
                self._cases.setdefault(_key(step), {})[case.id] = None
        deadline = time.monotonic() + _BUDGET_SECONDS

        def fit(key: tuple[int, bool]) -> Fit:
            if time.monotonic() > deadline:
                raise HarnessFault(
                    f"Compiling {len(self._cases):,} kernels takes more than {_BUDGET_SECONDS} s."
                )
            return judge_kernel(trace.kernels[key[0]], chip, key[1])

        with ThreadPoolExecutor(threads) as pool:
            self._fits = dict(zip(self._cases, pool.map(fit, self._cases), strict=True))

    @property
    def kernels(self) -> list[KernelResult]:
        return [
            KernelResult(
                **self._trace.kernels[key[0]].model_dump(include={"name", "constexprs", "options"}),
                cases=list(self._cases[key]),
                compiles=not fit.errors,
                buffers=fit.buffers,
                multibuffer_given_up=fit.multibuffer_given_up,
            )
            for key, fit in self._fits.items()
        ]

    def judge(self, case: CaseTrace) -> list[Finding]:
        """It marks the configurations that a device would drop, so that replay passes them over."""
        findings: list[Finding] = []
        for step in case.steps:
            findings += self._tuned(case, step) if isinstance(step, Tuned) else self._launched([step])
        return findings

    def _launched(self, steps: Iterable[object]) -> Iterator[Finding]:
        for step in _launches(steps):
            call = call_of(self._trace, step)
            yield from self._fits[_key(step)].findings
            yield from grid_findings(call, self._chip)
            yield from self._batches.see(call)

    def _tuned(self, case: CaseTrace, step: Tuned) -> Iterator[Finding]:
        yield from step.findings
        for choice in step.choices:
            errors = [
                error for launch in _launches(choice.steps) for error in self._fits[_key(launch)].errors
            ]
            if errors and choice.dropped is None:
                choice.dropped = str(errors[0])
            if choice.dropped is not None:
                self._note_dropped(case, step, choice, choice.dropped)
        if not step.usable:
            yield self._none_left(step)
            return
        # A device tries them all, so any error counts. It keeps the best, so a warning must hold for all.
        each = [list(self._launched(choice.steps)) for choice in step.usable]
        shared = set.intersection(*({(item.kind, item.line) for item in findings} for findings in each))
        for findings in each:
            yield from (
                item for item in findings if item.severity == "error" or (item.kind, item.line) in shared
            )
        if len(step.choices) > 1:
            for launch in _launches(item for choice in step.usable for item in choice.steps):
                yield from tuning_findings(call_of(self._trace, launch), step.restored)

    def _note_dropped(self, case: CaseTrace, step: Tuned, choice: Choice, reason: str) -> None:
        entry = DroppedConfiguration(
            kernel=step.kernel, config=choice.config, case=case.id, reason=reason[:1000]
        )
        if not any(
            (known.kernel, known.config, known.case) == (step.kernel, choice.config, case.id)
            for known in self.dropped
        ):
            self.dropped.append(entry)

    def _none_left(self, step: Tuned) -> Finding:
        choice = step.choice(0)
        errors = (error for launch in _launches(choice.steps) for error in self._fits[_key(launch)].errors)
        first = next(errors, None) or finding_at(_location(step), "compile_error", str(choice.dropped))
        message = (
            f"no autotune configuration of {step.kernel} is usable. With {choice.config}: {first.message}"
        )
        return first.model_copy(update={"message": message})


def _launches(steps: Iterable[object]) -> list[Launch]:
    return [step for step in steps if isinstance(step, Launch)]


def _key(step: Launch) -> tuple[int, bool]:
    return step.kernel, step.all_blocks_parallel


def _location(step: Launch | Tuned) -> Location | None:
    return None if step.line is None else Location(SOLUTION, step.line)

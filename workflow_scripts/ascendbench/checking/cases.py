"""Runs a user's function on one case, with each autotune configuration, and judges what it leaves."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from contextlib import AbstractContextManager, redirect_stdout
from dataclasses import dataclass, replace
from io import StringIO

from ascendbench.analysis.prediction import Predictor
from ascendbench.analysis.pricing import CasePricer
from ascendbench.analysis.traces import TraceAnalysis
from ascendbench.checking.calls import Arguments, Function, fresh_copies, outputs_of
from ascendbench.checking.device import Bench, Checking
from ascendbench.checking.expectation import Expectation
from ascendbench.checking.host_errors import host_finding
from ascendbench.checking.judging import Judge, Remains, Tolerance
from ascendbench.checking.places import Places, raising_line
from ascendbench.corpus.inputs import copied
from ascendbench.corpus.spec import Case
from ascendbench.errors import TabError
from ascendbench.executor.addresses import storage_key
from ascendbench.executor.conditions import USUAL, Watch
from ascendbench.executor.examination import Examination
from ascendbench.fake_device.target import Target
from ascendbench.frontend.session import attached
from ascendbench.grading import assembly
from ascendbench.grading.scales import CaseOutcome, Scale
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.prediction import CasePrediction
from ascendbench.schemas.printed import Printed
from ascendbench.schemas.shapes import CaseWork
from ascendbench.settings import Settings
from ascendbench.trace.layout import Placed
from ascendbench.trace.model import CaseTrace, Trace, launches_of
from ascendbench.ttir.parser import parse

# With more input than this, a case has the limits of a performance case.
_LARGE_BYTES = 16 << 20
# The default tolerance is the first class for which a kernel has one of these ops.
_CLASS_BY_OPS = {"dot": ("tt.dot",), "reduction": ("tt.reduce", "tt.scan", "tt.atomic")}
_UNKNOWN_WORK = CaseWork(vector_flops=0, cube_flops=0, bytes_read=0, bytes_written=0)


@dataclass(frozen=True)
class Job:
    function: Function
    cases: list[tuple[Arguments, Expectation]]
    tolerance: Tolerance


class CaseCheck:
    def __init__(
        self, job: Job, number: int, analysis: TraceAnalysis, places: Places, settings: Settings, threads: int
    ) -> None:
        self._job, self._settings = job, settings
        self.case = Case(id=str(number))
        self._arguments, self._expectation = job.cases[number]
        self._inputs = self._arguments.tensors()
        is_large = sum(tensor.nbytes for tensor in self._inputs.values()) > _LARGE_BYTES
        self._scale = Scale(settings.limits, is_large, threads)
        self._printed = Printed(source="print", case=self.case.id)
        self._bench = Bench(analysis, places, self._scale.options)
        # The devices of the first call, and of the latest that had the usual conditions.
        self.first: Checking | None = None
        self._usual: Checking
        self.classes: dict[str, str] = {}

    def outcome(self) -> CaseOutcome:
        outcome = CaseOutcome(printed=self._printed)
        variants = 1
        while outcome.configurations < variants and not outcome.errors:
            variant = outcome.configurations
            outcome.configurations += 1
            found = self._examined(variant, outcome)
            outcome.findings += [
                assembly.with_configuration(item, self._usual.case, variant) for item in found
            ]
            variants = max(variants, self._usual.case.variants)
        if not (outcome.errors or self._scale.is_large):
            outcome.findings += self._masked_lanes()
        if isinstance(named := self._job.tolerance.classes, Mapping) and not outcome.errors:
            _require_outputs(named, self.classes)
        return self._scale.concluded(outcome, self.case, variants)

    def predicted(self, predictor: Predictor) -> CasePrediction:
        """Of the kernels alone. No formula says what work is needed, so there is no roofline."""
        assert self.first
        placed = Placed({}, self.first.listing.memory, {}, set())
        seconds = self._scale.options.seconds
        pricer = CasePricer(self._bench.analysis, self.first.case, placed, {}, seconds)
        prediction = predictor.predict(self.case, _UNKNOWN_WORK, pricer)
        return prediction.model_copy(update={"roofline_us": None, "predicted_efficiency": None})

    def _examined(self, variant: int, outcome: CaseOutcome) -> list[Finding]:
        try:
            examination = Examination(functools.partial(self._watched, variant), Remains.is_same)
        except FindingError as error:
            return [error.finding]
        analysis, listed = self._bench.analysis, self._usual.case
        default = _default_class(analysis.trace, listed)
        judge = Judge(self._inputs, self._expectation, self._job.tolerance, default)
        judgement = examination.judgement(judge, may_wrap=self._scale.is_large)
        outcome.worst_ratio = max(outcome.worst_ratio, judgement.worst_ratio)
        self.classes = judge.classes
        # A later launch may depend on the configuration that was chosen, and the first call lists only one.
        obstacles = analysis.obstacles(listed) if variant else []
        return obstacles + judgement.findings + self._usual.warnings

    def _watched(self, variant: int, watch: Watch) -> Remains:
        return self._call(variant, watch)[0]

    def _masked_lanes(self) -> list[Finding]:
        kernels = self._bench.analysis.trace.kernels
        if not any(kernels[step.kernel].bare_loads for step in self._usual.case.usable_launches()):
            return []
        try:
            return [found for found in self._call(0, None)[1].warnings if found.kind == "masked_lanes"]
        except FindingError as error:
            return [error.finding]

    def _call(self, variant: int, watch: Watch | None) -> tuple[Remains, Checking]:
        """On fresh copies of the inputs. Raises FindingError for the function's first fault."""
        given = fresh_copies(self._inputs, "cpu")
        is_first = self.first is None
        device = Checking(self._bench, self.case.id, set(map(storage_key, given.values())), variant, watch)
        if is_first:
            self.first = device
            device.options = replace(device.options, printer=self._device_print)
        if watch and watch.conditions is USUAL:
            self._usual = device
        try:
            with attached(device, Target.of_chip(self._settings.soc)), self._printing(is_shown=is_first):
                returned = self._arguments.call(self._job.function, given)
            if device.error:
                raise device.error
        except (Exception, SystemExit) as error:
            if place := raising_line(error):
                self._bench.places.note(place[0])
            device.case.failure = host_finding(device.error or error)
            raise FindingError(device.case.failure) from None
        try:
            outputs = outputs_of(returned)
        except TypeError as error:
            raise FindingError(Finding(kind="contract", message=f"the function {error}.")) from None
        after = {name: tensor.detach() for name, tensor in given.items()}
        stored = [name for name, tensor in after.items() if storage_key(tensor) in device.stored]
        return Remains(after, copied(outputs), outputs, isinstance(returned, Mapping), stored), device

    def _device_print(self, text: str) -> bool:
        return self._printed.add(f"{text}\n")

    def _printing(self, *, is_shown: bool) -> AbstractContextManager[object]:
        return redirect_stdout(_Into(self._printed) if is_shown else StringIO())


class _Into(StringIO):
    def __init__(self, printed: Printed) -> None:
        super().__init__()
        self._printed = printed

    def write(self, text: str) -> int:
        self._printed.add(text)
        return len(text)


def _default_class(trace: Trace, case: CaseTrace) -> str:
    kernels = {trace.kernels[step.kernel].ttir for step in launches_of(case.every_step())}
    ops = {op.name for ttir in kernels for op in parse(ttir).walk()}
    for name, starts in _CLASS_BY_OPS.items():
        if any(op.startswith(starts) for op in ops):
            return name
    return "elementwise"


def _require_outputs(named: Mapping[str, str], outputs: Mapping[str, str]) -> None:
    if unknown := named.keys() - outputs.keys():
        raise TabError(f"`tolerance` names {min(unknown)!r}, but the outputs are {', '.join(outputs)}.")

"""Checks and times one port on a node's card. It runs in the node's own Python, and needs no Snakemake.

    python -m ascendbench.device.runner ORDER.json PROFILE.json

Three kinds of process keep three things apart: the port's host code is recorded in a sandbox, workers replay
the trace on the card, and this one holds the oracle.
"""

from __future__ import annotations

import random
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from ascendbench.chips import chip
from ascendbench.common.files import digest, write_json
from ascendbench.common.messages import printable
from ascendbench.common.models import load_json
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import load_task
from ascendbench.corpus.work import work_of
from ascendbench.device import latency, profilers
from ascendbench.device.dispatch import Rejected, probe, run_worker
from ascendbench.device.node import Order, unmeasured
from ascendbench.device.plan import Node, Plan, SavedCall, WorkerReport
from ascendbench.device.referee import Referee, admit
from ascendbench.errors import HarnessFault, TabError
from ascendbench.grading.recording import record
from ascendbench.processes.scratch import temporary_folder
from ascendbench.schemas.measurement import CaseCheck, CaseMeasurement, ConfigurationResult, Measurement
from ascendbench.schemas.shortlist import Config, Entry
from ascendbench.trace.client import RecordingServer
from ascendbench.trace.files import BadTrace, Recording


def run(order: Order) -> Measurement:
    prefilter = order.prefilter
    result = unmeasured(prefilter.task_id, prefilter.solution_sha256, order.settings, "measured", "")
    try:
        with temporary_folder() as folder:
            Runner(order, result, folder).run()
    except (Rejected, BadTrace) as error:
        result.status, result.failure = "rejected", printable(str(error))
    except (TabError, OSError) as error:
        result.status, result.failure = "failed", printable(str(error))
    return result


class Runner:
    """Fills in `result` as it goes, so that a failure keeps what was learnt before it."""

    def __init__(self, order: Order, result: Measurement, folder: Path) -> None:
        self._result, self._folder = result, folder
        self._device = order.settings.device
        self._task = load_task(order.task or result.task_id)
        self._seconds = 60 * self._device.job_minutes
        self._on_npu = result.backend == "npu"
        self._shortlists = {case.case: case.entries for case in order.prefilter.cases}
        secret = order.settings.secret()
        small = self._task.spec.cases + self._task.hidden_cases(secret, order.settings.hidden_cases)
        # On a card, vacant rows would take their gigabytes.
        self._cases = [case for case in small if not self._task.spec.is_far(case)]
        # Started first, the server imports its torch while the probe imports its own.
        with RecordingServer("ascend" if self._on_npu else "gpu") as server:
            self._node = self._probe()
            recording = self._record(server, order)
        recording.write(folder)
        self._traces = {trace.id: trace for trace in recording.trace.cases}
        self._plan = Plan(
            backend=result.backend,
            action="check",
            task=self._task.folder,
            trace=folder,
            seed=digest(recording.fingerprint(), secret),
            call_seconds=self._device.call_seconds,
            threads=order.threads,
        )
        self._choices: dict[str, list[list[Config]]] = {}
        self._listed = [
            config for entries in self._shortlists.values() for entry in entries for config in entry.configs
        ]

    def run(self) -> None:
        self._compile()
        self._check()
        for case in self._task.spec.performance:
            self._measure(case)

    def _probe(self) -> Node:
        node = probe(Plan(backend=self._result.backend, action="probe"), self._seconds)
        self._result.chip, self._result.software = node.chip, node.software
        if self._on_npu:
            profilers.require_msprof()
        self._result.tool = "msprof" if self._on_npu else "torch.profiler"
        return node

    def _record(self, server: RecordingServer, order: Order) -> Recording:
        """With the node's Triton, and for the chip that is really here."""
        settings = order.settings.model_copy(update={"soc": self._node.chip} if self._on_npu else {})
        cases = self._cases + self._task.spec.performance
        recorded = record(
            server, self._task, order.source, cases, settings, proxy_capability=self._node.capability
        )
        try:
            if recorded.recording is None:
                raise Rejected(f"its host code did not finish on the node: {recorded.outcome.detail}")
            admit(self._task, cases, recorded.recording)
        except Rejected as error:
            if self._node.release in (None, settings.release):
                raise
            raise HarnessFault(
                f"The port was graded for triton-ascend {settings.release}, and does not run on the node's "
                f"{self._node.release}. Grade it with --release {self._node.release}. On the node, {error}"
            ) from error
        return recorded.recording

    def _work(self, folder: Path, profiler: list[str], **plan: object) -> tuple[WorkerReport, str]:
        # Other jobs may be drawing on this node too.
        share_of_node = psutil.virtual_memory().available // 4
        share_of_job = (self._device.memory_mib << 20) // 2
        plan["ahead_bytes"] = min(share_of_job, share_of_node)
        whole = self._plan.model_copy(update=plan)
        report, ending = run_worker(whole, folder, self._node, self._seconds, profiler)
        if report.held_since is not None:
            held = time.monotonic() - report.held_since
            self._result.card_seconds = round((self._result.card_seconds or 0) + held, 2)
        return report, ending

    def _referee(self, case: Case) -> Referee:
        return Referee(self._task, case, self._traces[case.id], self._plan.seed)

    def _compile(self) -> None:
        """A kernel that fails here fails again where it is needed, and costs only what needs it."""
        cases = self._cases + self._task.spec.performance
        with temporary_folder(self._folder) as folder, suppress(Rejected):
            report, _ = self._work(folder, [], action="compile", cases=cases, configs=self._listed)
            self._choices = report.choices

    def _check(self) -> None:
        with temporary_folder(self._folder) as folder:
            report, _ = self._work(folder, [], cases=self._cases, configs=self._listed)
            for case in self._cases:
                reason = self._first_problem(case, report.remains)
                self._result.checks.append(CaseCheck(case=case.id, correct=not reason, reason=reason))
        if wrong := next((check for check in self._result.checks if not check.correct), None):
            raise Rejected(f"case {wrong.case}: {wrong.reason}")

    def _first_problem(self, case: Case, saved: list[SavedCall]) -> str:
        referee = self._referee(case)
        for remains in saved:
            if remains.case == case.id and (problem := referee.problem_in(remains)):
                return printable(problem + _with(remains.configs))
        return ""

    def _measure(self, case: Case) -> None:
        measured = CaseMeasurement(case=case.id, work=work_of(self._task, case, self._task.build(case, None)))
        self._result.cases.append(measured)
        entries = [entry for entry in self._shortlists.get(case.id, []) if self._offers(case, entry.configs)]
        if not entries:
            raise HarnessFault(f"case {case.id}: the node's Triton offers no configuration of the shortlist.")
        referee = self._referee(case)
        launches = []
        for entry in entries + self._substitute(case, entries):
            timed, launched = self._time(case, entry, referee)
            measured.configurations.append(timed)
            launches.append(launched)
        if measured.best is None:
            raise Rejected(measured.configurations[0].reason)
        if self._on_npu and self._device.kernel_details:
            self._explain(case, measured.best, launches[measured.configurations.index(measured.best)])

    def _offers(self, case: Case, configs: list[Config]) -> bool:
        """Another release or chip may generate other configurations than the shortlist was made from."""
        tuned = self._traces[case.id].tuned
        return len(tuned) == len(configs) and all(
            config in (choice.config for choice in step.usable)
            for step, config in zip(tuned, configs, strict=True)
        )

    def _substitute(self, case: Case, entries: list[Entry]) -> list[Entry]:
        """Where the node compiles none of the shortlist, its autotuner would go on to what does compile."""
        choices = self._choices.get(case.id)
        if choices is None:
            return []
        for entry in entries:
            if all(config in compiling for config, compiling in zip(entry.configs, choices, strict=False)):
                return []
        return [Entry(configs=[configs[0] for configs in choices], predicted_us=None)]

    def _time(self, case: Case, entry: Entry, referee: Referee) -> tuple[ConfigurationResult, list[str]]:
        """In a process of its own, which has seen none of these inputs and whose crash costs nothing else."""
        result = ConfigurationResult(**entry.model_dump(exclude={"bottleneck"}), correct=False)
        warmups = self._device.warmup_calls
        count = warmups + self._device.timed_calls
        checked = min(self._device.checked_calls, self._device.timed_calls)
        kept = random.Random(self._plan.seed).sample(range(warmups, count), checked)
        with temporary_folder(self._folder) as folder:
            profiler = profilers.whole_process(folder / "profile") if self._on_npu else []
            try:
                report, ending = self._work(
                    folder,
                    profiler,
                    action="time",
                    cases=[case],
                    configs=entry.configs,
                    calls=count,
                    warmups=warmups,
                    kept=kept,
                )
            except Rejected as error:
                result.reason = printable(str(error))
                return result, []
            rows = profilers.read_rows(folder / "profile", ending) if self._on_npu else report.rows
            problems = [referee.problem_in(remains) for remains in report.remains]
        calls = latency.calls_of(rows, count)[warmups:]
        fallback = latency.fallback_in(
            calls, report.launched, self._task.spec.finishing_ops, self._plan.backend
        )
        result.correct = not any(problems)
        result.fallback = bool(fallback)
        if reason := next(filter(None, [*problems, fallback]), ""):
            result.reason = printable(f"case {case.id}: {reason}")
            result.flags = ["drifting_outputs"] if any(problems) and not all(problems) else []
        else:
            result.timing, result.flags = latency.timing_of(latency.durations_of(calls, report.launched))
        return result, report.functions

    def _explain(self, case: Case, best: ConfigurationResult, launched: list[str]) -> None:
        """Its failure is noted, and leaves the timings standing: they come from another tool."""
        with temporary_folder(self._folder) as folder:
            try:
                profiler = profilers.kernel_replay(folder / "profile", launched)
                _, ending = self._work(
                    folder, profiler, action="time", cases=[case], configs=best.configs, kept=[]
                )
                best.kernels = profilers.read_details(folder / "profile", ending, chip(self._node.chip))
            except (Rejected, TabError) as error:
                best.kernels_failure = printable(str(error))


def _with(configs: list[Config]) -> str:
    return f" This is with the configuration {'; '.join(map(str, configs))}." if configs else ""


if __name__ == "__main__":
    order_file, profile_file = map(Path, sys.argv[1:])
    write_json(profile_file, run(load_json(Order, order_file)).model_dump())

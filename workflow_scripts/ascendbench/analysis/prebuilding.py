"""Builds a trace's kernels for the executor, ahead of the replays: those are forks, and would each do it."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from ascendbench.executor.build import runtime
from ascendbench.executor.lowering import UnsupportedOp
from ascendbench.executor.program import compile_ttir
from ascendbench.trace.model import CaseTrace, Trace, launches_of


def prebuild(trace: Trace, cases: list[CaseTrace], threads: int) -> None:
    steps = (step for case in cases for variant in range(case.variants) for step in case.plain_steps(variant))
    runtime()

    def build(ttir: str) -> None:
        # The replay that needs this kernel raises it again, after the cases before it have been judged.
        with suppress(UnsupportedOp):
            compile_ttir(ttir)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(build, {trace.kernels[step.kernel].ttir for step in launches_of(steps)}))

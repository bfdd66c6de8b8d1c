"""Runs one case through upstream's own launcher, and examines it as a port's replay is examined."""

from __future__ import annotations

import functools
from collections.abc import Callable

from ascendbench.corpus.inputs import Inputs, tensors_of
from ascendbench.corpus.judge import Left, judge
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.executor.conditions import Watch
from ascendbench.executor.examination import Examination, Judgement
from ascendbench.grading.scales import CaseOutcome, Scale
from ascendbench.schemas.findings import FindingError

# Makes the call on a copy of the inputs, with one autotune configuration.
Call = Callable[[Inputs, int, Watch], Left]


def executed(task: Task, case: Case, seed: str, variants: int, scale: Scale, call: Call) -> CaseOutcome:
    def work() -> CaseOutcome:
        inputs = task.build(case, seed)
        expected = task.expected(inputs)
        outcome = CaseOutcome()
        seconds, nbytes = 0.0, 0

        def judge_it(left: Left) -> Judgement:
            return judge(task, inputs, left.inputs, left.outputs, expected)

        for variant in scale.variants(variants, case, seed):
            outcome.configurations += 1
            try:
                examination = Examination(functools.partial(call, inputs, variant), Left.is_same)
            except FindingError as error:
                outcome.findings.append(error.finding)
                break
            judgement = examination.judgement(judge_it, may_wrap=scale.is_large)
            outcome.findings += judgement.findings + examination.watch.warnings
            outcome.worst_ratio = max(outcome.worst_ratio, judgement.worst_ratio)
            seconds += examination.seconds
            nbytes += sum(tensor.nbytes for tensor in tensors_of(examination.left.outputs).values())
            if outcome.errors or scale.has_had_enough(seconds, nbytes):
                break
        return outcome

    found = scale.forked(work, case) if scale.is_large else work()
    return scale.concluded(found, case, variants)

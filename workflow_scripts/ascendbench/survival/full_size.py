"""Holds an unmodified kernel, as a GPU's Triton compiles it, to all that a grade asks of a port's values.

A task that its own upstream fails at some size would reject every honest port too.
"""

from __future__ import annotations

import functools
from pathlib import Path

import torch

from ascendbench.common.files import digest
from ascendbench.corpus.inputs import Inputs
from ascendbench.corpus.judge import Left
from ascendbench.corpus.ladder import large_cases
from ascendbench.corpus.task import Task
from ascendbench.corpus.upstream import import_kernel, run_upstream
from ascendbench.executor.conditions import Watch
from ascendbench.frontend.immediate import Immediate
from ascendbench.grading.assembly import shape_result
from ascendbench.grading.scales import Scale
from ascendbench.schemas.survival import FullSize
from ascendbench.settings import Settings
from ascendbench.survival.executing import executed


def check_full_size(task: Task, kernel_path: Path, settings: Settings, threads: int = 1) -> FullSize:
    """It forks, and loads the GPU front end."""
    torch.set_num_threads(1)
    kernels = import_kernel(task, kernel_path)
    secret = settings.secret()

    def call(scale: Scale, inputs: Inputs, variant: int, watch: Watch) -> Left:
        return run_upstream(task, kernels, inputs, Immediate(scale.options, variant, watch))

    small = task.spec.cases + task.hidden_cases(secret, settings.hidden_cases)
    results = []
    for case in small + large_cases(task, secret, settings.hidden_cases):
        scale = Scale(settings.limits, is_large=case not in small, threads=threads)
        outcome = executed(task, case, digest(secret), 1, scale, functools.partial(call, scale))
        results.append(shape_result(case, outcome))
    return FullSize(task_id=task.id, secret=settings.secret_id(), cases=results)

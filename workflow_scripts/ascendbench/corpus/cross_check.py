"""Runs vendored kernels natively on an NVIDIA GPU, against the oracle and against the executor.

The executor and the oracles were written here. A real card is the one witness that owes them nothing.
"""

from __future__ import annotations

from pathlib import Path
from typing import Literal

import torch

from ascendbench.common.models import Model
from ascendbench.corpus.far import rows_in_use
from ascendbench.corpus.inputs import Inputs, Outputs, Partial, copied, split, with_addresses
from ascendbench.corpus.judge import Left, compare_output, judge
from ascendbench.corpus.task import Task, import_file, load_task
from ascendbench.corpus.upstream import import_kernel, run_upstream
from ascendbench.corpus.verification import GOLDEN_SEED
from ascendbench.errors import TabError
from ascendbench.fake_device.target import Tuning
from ascendbench.frontend.autotuning import tuning_on
from ascendbench.frontend.immediate import Immediate


class TaskCheck(Model):
    task_id: str
    cases: int = 0
    against_oracle: list[str] = []
    against_executor: list[str] = []
    # Why the task could not be run at all.
    error: str | None = None
    # The GPU's largest error against the oracle, as a multiple of its limit, in the cases that passed.
    worst_ratio: float = 0
    # The cases in which the GPU and the executor gave equal values in every specified element.
    identical_cases: int = 0

    @property
    def agrees(self) -> bool:
        return not (self.against_oracle or self.against_executor or self.error)


class CrossCheck(Model):
    schema_version: Literal[1] = 1
    versions: dict[str, str]
    tasks: list[TaskCheck]


def versions() -> dict[str, str]:
    if not torch.cuda.is_available():
        raise TabError(
            "cross-check needs an NVIDIA GPU and a CUDA build of torch, and this machine lacks one."
        )
    import triton

    card = torch.cuda.get_device_name()
    return {
        "card": card,
        "torch": str(torch.__version__),
        "cuda": str(torch.version.cuda),
        "triton": triton.__version__,
    }


class _Native(Immediate):
    """Chooses configurations as the executor's run does. Timing them would run in-place kernels twice."""

    def tune(self, tuning: Tuning) -> None:
        from triton.runtime.errors import OutOfResources

        first = self.variant % len(tuning.candidates)
        *others, last = tuning.candidates[first:] + tuning.candidates[:first]
        for candidate in others:
            try:
                return candidate.run()
            except OutOfResources:
                continue
        return last.run()


def check_task(task_id: str, kernel_path: Path, secret: str, hidden_cases: int) -> TaskCheck:
    """Call it in a new process: a fault on the card spoils a process's CUDA context for good."""
    result = TaskCheck(task_id=task_id)
    torch.set_num_threads(1)
    try:
        task = load_task(task_id)
        cases = task.spec.cases + task.hidden_cases(secret, hidden_cases)
        draws = [task.build(case, GOLDEN_SEED) for case in cases]
        native = _run_natively(task, kernel_path, draws)
        kernels = import_kernel(task, kernel_path)
        for variant, (case, inputs, on_card) in enumerate(zip(cases, draws, native, strict=True)):
            on_cpu = run_upstream(task, kernels, inputs, Immediate(variant=variant))
            _compare(result, task, case.id, inputs, on_card, on_cpu.outputs)
    except Exception as error:
        result.error = f"{type(error).__name__}: {error}"[-600:]
    return result


def _run_natively(task: Task, kernel_path: Path, draws: list[Inputs]) -> list[Left]:
    kernels = import_file(f"ascendbench_native_{task.id}", kernel_path)
    runs = []
    for variant, inputs in enumerate(draws):
        given = copied(inputs, "cuda")
        with tuning_on(_Native(variant=variant)):
            outputs = task.module.upstream(kernels, with_addresses(given, torch.Tensor.data_ptr, "cuda"))
        runs.append(Left(copied(given), copied(outputs)))
        # A far case takes gigabytes there, and other tasks share the card.
        del given, outputs
        torch.cuda.empty_cache()
    return runs


def _compare(
    result: TaskCheck, task: Task, case_id: str, inputs: Inputs, on_card: Left, on_cpu: Outputs
) -> None:
    expected = task.expected(inputs)
    judgement = judge(task, inputs, on_card.inputs, on_card.outputs, expected)
    result.cases += 1
    result.against_oracle += [f"case {case_id}: {finding}" for finding in judgement.findings]
    if not judgement.findings:
        result.worst_ratio = max(result.worst_ratio, round(judgement.worst_ratio, 3))
    identical = True
    native, on_cpu = (rows_in_use(outputs, inputs) for outputs in (on_card.outputs, on_cpu))
    for key, wanted in expected.items():
        defined = split(wanted)[1]
        reference = on_cpu[key] if defined is None else Partial(on_cpu[key], defined)
        comparison = compare_output(task, inputs, key, native[key], reference)
        identical &= comparison.passed and comparison.worst_ratio == 0
        if not comparison:
            result.against_executor.append(f"case {case_id}: {key}: {comparison.reason}")
    if identical:
        result.identical_cases += 1

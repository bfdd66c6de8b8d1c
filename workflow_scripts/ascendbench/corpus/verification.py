"""Checks a task against its vendored kernel, and writes the golden outputs."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import safetensors.torch
import torch

from ascendbench.common.files import digest, write_atomic
from ascendbench.corpus.inputs import Inputs, Outputs, Partial, tensors_of
from ascendbench.corpus.judge import judge
from ascendbench.corpus.layouts import broken_promises, untried_strides
from ascendbench.corpus.metamorphic import changed_inputs, changed_outputs
from ascendbench.corpus.spec import Case
from ascendbench.corpus.status import CaseStatus, TaskStatus
from ascendbench.corpus.task import Task
from ascendbench.corpus.upstream import Observed, import_kernel, run_upstream
from ascendbench.corpus.work import work_of
from ascendbench.executor.addresses import storage_key, whole_storage
from ascendbench.executor.counts import Footprint
from ascendbench.executor.launch import Options
from ascendbench.schemas.findings import FindingError
from ascendbench.schemas.shapes import CaseWork

GOLDEN_SEED = "golden"
BYTES_AGREE_WITHIN = 0.10
LAUNCH_SECONDS = 300


def verify(task: Task, kernel_path: Path, hidden: list[Case], golden_path: Path | None = None) -> TaskStatus:
    """Each case takes the next of an autotuned kernel's configurations, so together they try several."""
    kernel = import_kernel(task, kernel_path)
    golden, cases, public = {}, [], []
    for variant, case in enumerate(task.spec.cases + hidden):
        inputs = task.build(case, GOLDEN_SEED)
        expected = task.expected(inputs)
        status = verify_case(task, kernel, case, inputs, expected, variant)
        if case not in hidden:
            public.append((task.spec.is_as_views(case), inputs))
            tensors = _golden(task, task.near(inputs), expected)
            golden.update({f"{case.id}/{key}": tensor for key, tensor in tensors.items()})
            status.golden = {
                key: digest(whole_storage(tensor).numpy().tobytes()) for key, tensor in tensors.items()
            }
        cases.append(status)
    cases[0].problems += untried_strides(task.spec.layouts, public)
    if golden_path:
        write_atomic(golden_path, safetensors.torch.save(golden, {"schema_version": "1"}))
    return TaskStatus.of(task.id, cases, task.spec.exemption)


def verify_case(
    task: Task, kernel: ModuleType, case: Case, inputs: Inputs, expected: Outputs, variant: int
) -> CaseStatus:
    footprint = Footprint()
    device = Observed(Options(seconds=LAUNCH_SECONDS, footprint=footprint), variant)
    status = CaseStatus(id=case.id, problems=layout_problems(task, case, inputs))
    try:
        run = run_upstream(task, kernel, inputs, device)
    except FindingError as error:
        status.problems.append(str(error.finding))
        return status
    judgement = judge(task, inputs, run.inputs, run.outputs, expected)
    status.problems += map(str, judgement.findings)
    status.worst_ratio = None if judgement.findings else round(judgement.worst_ratio, 3)
    status.kernels = list(dict.fromkeys(compiled.name for compiled, _ in device.launches))
    is_empty = not all(tensor.numel() for tensor in tensors_of(inputs).values())
    if is_empty and not footprint.bytes_written:
        return status  # An empty batch need launch nothing, and is never timed.
    if not _ran(task, kernel, device):
        status.problems.append(f"{task.pin.kernel} did not run; {status.kernels} did.")
    if case == task.spec.cases[0]:
        status.problems += _metamorphic_problems(task, kernel, inputs, expected)
    status.problems += _work_problems(work_of(task, case, inputs), footprint, device)
    return status


def _work_problems(work: CaseWork, footprint: Footprint, device: Observed) -> Iterator[str]:
    read, written = footprint.bytes_read, footprint.bytes_written
    if abs(work.bytes - read - written) > BYTES_AGREE_WITHIN * (read + written):
        claimed = f"{work.bytes_read} bytes read and {work.bytes_written} written"
        yield f"the formulas give {claimed}, but upstream reads {read} and writes {written}."
    counts = [result.counts for _, result in device.launches]
    cube = sum(count.cube_flops for count in counts)
    vector = sum(count.vector_flops + count.philox_operations for count in counts)
    if work.cube_flops > cube or work.vector_flops > vector:
        claimed = f"{work.cube_flops} cube and {work.vector_flops} vector FLOPs"
        yield f"the formulas claim {claimed}, but upstream performs {cube} and {vector}."


def _metamorphic_problems(task: Task, kernel: ModuleType, inputs: Inputs, expected: Outputs) -> list[str]:
    problems = []
    for relation in task.spec.metamorphic:
        changed = changed_inputs(relation, inputs)
        try:
            run = run_upstream(task, kernel, changed, Observed(Options(seconds=LAUNCH_SECONDS)))
            findings = judge(
                task, changed, run.inputs, run.outputs, changed_outputs(relation, expected)
            ).findings
        except FindingError as error:
            findings = [error.finding]
        problems += [f"with {relation}: {finding}" for finding in findings]
    return problems


def _ran(task: Task, kernel: ModuleType, device: Observed) -> bool:
    """Some tasks name a device function, which is inlined and shows only in the source lines of the ops."""
    name = task.pin.kernel
    if any(compiled.name == name for compiled, _ in device.launches):
        return True
    function = getattr(kernel, name)
    if not hasattr(function, "raw_src"):
        return False
    first, file = function.starting_line_number, Path(kernel.__file__ or "").name
    lines = {(file, line) for line in range(first, first + len(function.raw_src))}
    executed = (result.counts.executions.items() for _, result in device.launches)
    return any(count and op.location in lines for items in executed for op, count in items)


def layout_problems(task: Task, case: Case, inputs: Inputs) -> list[str]:
    """A port is recorded on one draw and replayed on another, so these may differ only in hidden data."""
    other = task.build(case, None)

    def visible(draw: Inputs, key: str) -> object:
        value = draw.get(key)
        if not isinstance(value, torch.Tensor):
            return value
        values = value.tolist() if key in task.spec.host_readable else None
        return (
            value.dtype,
            value.shape,
            value.stride(),
            value.storage_offset(),
            value.untyped_storage().nbytes(),
            values,
        )

    problems = [
        f"the layout or host-readable value of {key} depends on the data stream. Use draw.layout."
        for key in {**inputs, **other}
        if visible(inputs, key) != visible(other, key)
    ]
    tensors = tensors_of(inputs)
    secret = {storage_key(tensor) for key, tensor in tensors.items() if key not in task.spec.host_readable}
    shared = (
        key for key in task.spec.host_readable if key in tensors and storage_key(tensors[key]) in secret
    )
    problems += [f"{key} is host-readable but shares memory with data." for key in shared]
    return [*problems, *broken_promises(task.spec.layouts, inputs)]


def _golden(task: Task, inputs: Inputs, expected: Outputs) -> dict[str, torch.Tensor]:
    """In the contract's dtypes. Unspecified elements are zero, beside a mask named `<key>.defined`."""
    tensors = {}
    for key, layout in task.outputs(inputs).items():
        values = expected[key]
        if isinstance(values, Partial):
            mask = values.defined.expand(layout.shape).clone(memory_format=torch.contiguous_format)
            tensors[f"{key}.defined"] = mask
            # `where` takes few of the narrow dtypes.
            widened = values.values.double() if layout.is_floating_point() else values.values.long()
            values = widened.where(mask, 0)
        tensors[key] = values.to(layout.dtype).clone(memory_format=torch.contiguous_format)
    return tensors

"""The work that a case demands of any port: the numerator of its roofline."""

from __future__ import annotations

from ascendbench.corpus.formulas import dtype_name
from ascendbench.corpus.inputs import Inputs
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.schemas.shapes import CaseWork


def work_of(task: Task, case: Case, inputs: Inputs) -> CaseWork:
    """A formula may also call what `task.py` defines or imports, and pass it `inputs` or `outputs`."""
    formulas = task.spec.work
    inputs = task.near(inputs)
    outputs = task.outputs(inputs)
    absent = dict.fromkeys(task.spec.outputs)
    names = {
        "outputs": outputs,
        **vars(task.module),
        **absent,
        **task.arguments(case),
        **outputs,
        **inputs,
        "inputs": inputs,
    }
    cube_dtype = task.formula(formulas.cube_dtype, names)
    counts = formulas.model_dump(exclude={"cube_dtype"})
    return CaseWork(
        **{name: int(task.formula(formula, names)) for name, formula in counts.items()},
        cube_dtype=cube_dtype and dtype_name(cube_dtype),
    )

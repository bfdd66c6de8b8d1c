"""Writes what a porter is given: a task's contract, and a solution to start from."""

from __future__ import annotations

import ast
import keyword
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from ascendbench.corpus.layouts import in_words
from ascendbench.corpus.spec import TaskSpec
from ascendbench.schemas.shapes import Shapes
from ascendbench.tolerance_classes import tolerances

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters["cell"] = lambda text: " ".join(str(text).split()).replace("|", "\\|")
TEMPLATES.filters["layout"] = in_words


def contract(spec: TaskSpec, shapes: Shapes, obstacles: Sequence[str] | None = None) -> str:
    """`obstacles` is what stops the unmodified kernel on a 910B, or None if that has not been tried."""
    tensors = [
        tensor for case in shapes.correctness for tensor in (*case.tensors.values(), *case.outputs.values())
    ]
    return TEMPLATES.get_template("contract.md.j2").render(
        spec=spec,
        shapes=shapes,
        obstacles=obstacles,
        tolerances=tolerances(),
        has_fp8=any(tensor.dtype.startswith("float8") for tensor in tensors),
        has_tables=any(tensor.points_to for tensor in tensors),
    )


def starter(spec: TaskSpec, shapes: Shapes) -> str:
    """A solution that unpacks the inputs and allocates the outputs, and lacks only its kernel."""
    names = {key: _as_name(key) for key in {**spec.inputs, **spec.outputs}}
    examples: dict[str, str] = {}
    for case in reversed(shapes.correctness):
        examples |= {key: repr(value) for key, value in case.scalars.items() if value is not None}
        examples |= {key: str(tensor) for key, tensor in {**case.outputs, **case.tensors}.items()}
    always = [key for key in spec.inputs if all(key in case.tensors for case in shapes.correctness)]
    return TEMPLATES.get_template("solution.py.j2").render(
        spec=spec,
        task_id=shapes.task_id,
        names=names,
        examples=examples,
        device=f"{names[always[0]]}.device" if always else '"npu"',
        code=_as_code,
        shape=_as_shape,
    )


def _as_name(key: str) -> str:
    name = re.sub(r"\W|^(?=\d)", "_", key)
    return f"{name}_" if keyword.iskeyword(name) else name


def _as_code(formula: Any) -> str:
    """A formula's dtypes and `cdiv` need their modules in a solution."""
    text = re.sub(r"(?<![\w.])(b?float\d\w*|u?int\d+)\b", r"torch.\1", " ".join(str(formula).split()))
    return re.sub(r"(?<![\w.])cdiv\b", "triton.cdiv", text)


def _as_shape(formula: str) -> str:
    """With parentheses only where it is a tuple."""
    return ast.unparse(ast.parse(f"({_as_code(formula)})"))

"""Changes to a case's data whose effect on the outputs is known without the oracle."""

from __future__ import annotations

import torch

from ascendbench.corpus.inputs import Inputs, Outputs, Partial, copied, split
from ascendbench.corpus.spec import METAMORPHIC_FACTOR, Relation


def changed_inputs(relation: Relation, inputs: Inputs) -> Inputs:
    """With the same layout, so a trace that was recorded for the case still fits."""
    changed = copied(inputs)
    for key in relation.keys:
        if isinstance(tensor := changed.get(key), torch.Tensor):
            tensor.copy_(_changed(relation, key, tensor))
    return changed


def changed_outputs(relation: Relation, expected: Outputs) -> Outputs:
    changed = dict(expected)
    for key in expected.keys() & relation.keys:
        values, defined = split(expected[key])
        changed[key] = _changed(relation, key, values)
        if defined is not None:
            moved = _changed(relation, key, defined.expand(values.shape)) if relation.permute else defined
            changed[key] = Partial(changed[key], moved)
    return changed


def _changed(relation: Relation, key: str, tensor: torch.Tensor) -> torch.Tensor:
    if relation.scale:
        return tensor * METAMORPHIC_FACTOR
    # A shuffle of two or three rows could leave them as they are. `flip` itself does not take fp8.
    axis = relation.permute[key]
    return tensor.index_select(axis, torch.arange(tensor.shape[axis]).flip(0))

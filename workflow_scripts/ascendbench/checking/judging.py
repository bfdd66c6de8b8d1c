"""Holds what the function returned and changed to what the reference did."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import torch

from ascendbench.checking.expectation import Expectation, changed_inputs, is_same_view
from ascendbench.corpus.formulas import dtype_name
from ascendbench.corpus.inputs import Inputs, Outputs, Partial, split
from ascendbench.corpus.judge import Left, note_comparison, overwritten
from ascendbench.executor.addresses import storage_key
from ascendbench.executor.examination import Judgement
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.tolerance import compare


@dataclass
class Remains(Left):
    """What a call leaves. Its `outputs` are copies, since the next call may write to the same memory."""

    # The outputs themselves.
    returned: Outputs
    is_named: bool
    # The inputs in whose memory a kernel stored.
    stored: list[str]

    def is_same(self, other: Left) -> bool:
        return self.outputs.keys() == other.outputs.keys() and super().is_same(other)


class _Pair(NamedTuple):
    name: str
    actual: torch.Tensor
    # Where the kernels stored it.
    memory: torch.Tensor
    wanted: torch.Tensor | Partial


@dataclass(frozen=True)
class Tolerance:
    # One class for all outputs, or one for each that is named.
    classes: str | Mapping[str, str] | None
    narrowest: torch.dtype | None

    def of(self, output: str, default: str) -> str:
        chosen = self.classes.get(output) if isinstance(self.classes, Mapping) else self.classes
        return chosen or default


class Judge:
    def __init__(self, before: Inputs, expectation: Expectation, tolerance: Tolerance, default: str) -> None:
        self._before = {name: tensor.detach() for name, tensor in before.items()}
        self._expectation, self._tolerance, self._default = expectation, tolerance, default
        # By output, the class that it was held to.
        self.classes: dict[str, str] = {}

    def __call__(self, remains: Remains) -> Judgement:
        try:
            pairs = self._pairs(remains)
        except FindingError as error:
            return Judgement([error.finding])
        judgement = Judgement()
        for name in self._overwritten(remains.inputs, pairs):
            message = f"{name} was overwritten where the reference does not change it. Write to a new tensor."
            judgement.fail("input_modified", message)
        for pair in pairs:
            if problem := self._unlike(pair):
                judgement.fail("contract", problem)
            else:
                self._compare(pair, judgement)
        return judgement

    def _pairs(self, remains: Remains) -> list[_Pair]:
        expectation, after = self._expectation, remains.inputs
        changed = changed_inputs(self._before, after)
        if remains.outputs or expectation.is_named:
            pairs = self._returned_pairs(remains)
        else:
            pairs = self._in_place_pairs(after, changed or remains.stored)
        for name, values in expectation.updated.items():
            # A reference may well compute its result in an input, where the function makes a new tensor.
            is_scratch = bool(remains.outputs) and name in expectation.in_place.values()
            is_compared = any(is_same_view(pair.memory, after[name]) for pair in pairs)
            if not is_compared and (name in changed or not is_scratch):
                pairs.append(_Pair(name, after[name], after[name], values))
        return pairs

    def _returned_pairs(self, remains: Remains) -> list[_Pair]:
        """By name between two dicts, and otherwise in order. A dict may also name an input."""
        wanted, after = self._expectation.returned, remains.inputs
        got = {name: (tensor, remains.returned[name]) for name, tensor in remains.outputs.items()}
        if not wanted:
            got = {name: (copy, own) for name, (copy, own) in got.items() if not self._updated(own, after)}
        if self._expectation.is_named and (remains.is_named or not got):
            got |= {name: (after[name], after[name]) for name in wanted if name in after and name not in got}
            if got.keys() != wanted.keys():
                raise _broken(
                    f"the outputs' keys are {sorted(got)}, but the reference's are {sorted(wanted)}."
                )
            return [_Pair(name, *got[name], wanted[name]) for name in wanted]
        if len(got) != len(wanted):
            raise _broken(f"the function returns {_counted(got)}, but the reference {_counted(wanted)}.")
        return [_Pair(name, *got[name], values) for name, values in zip(got, wanted.values(), strict=True)]

    def _updated(self, tensor: torch.Tensor, after: Inputs) -> bool:
        return any(is_same_view(tensor, after[name]) for name in self._expectation.updated)

    def _in_place_pairs(self, after: Inputs, changed: list[str]) -> list[_Pair]:
        """The function returns nothing, so the inputs that it changed stand for its outputs."""
        expectation = self._expectation
        wanted = [values for key, values in expectation.returned.items() if key not in expectation.in_place]
        targets: list[str] = []
        for name in changed if wanted else ():
            if not any(is_same_view(after[name], after[other]) for other in (*targets, *expectation.updated)):
                targets.append(name)
        if len(targets) != len(wanted):
            raise _broken(
                f"the function returns nothing and changes {', '.join(targets) or 'no input'}, but the "
                f"reference returns {_counted(wanted)}. Return the outputs, or have the reference name them."
            )
        pairs = zip(targets, wanted, strict=True)
        return [_Pair(name, after[name], after[name], values) for name, values in pairs]

    def _overwritten(self, after: Inputs, pairs: list[_Pair]) -> list[str]:
        """An output may be any view of an input's memory."""
        originals = {storage_key(after[name]): tensor for name, tensor in self._before.items()}
        before, after, outputs = dict(self._before), dict(after), list[str]()
        for pair in pairs:
            if (original := originals.get(storage_key(pair.memory))) is not None:
                outputs.append(key := f"output {len(outputs)}")
                before[key], after[key] = _view_in(original, pair.memory), pair.memory
        return [name for name in overwritten(before, after, outputs) if name in self._before]

    def _unlike(self, pair: _Pair) -> str:
        """Says what is wrong with an output before its values are looked at."""
        actual, wanted = pair.actual, split(pair.wanted)[0]
        if actual.shape != wanted.shape or not self._may_stand_for(actual.dtype, wanted.dtype):
            return f"{pair.name} is {_described(actual)}, but the reference gives {_described(wanted)}."
        return ""

    def _may_stand_for(self, actual: torch.dtype, wanted: torch.dtype) -> bool:
        """A reference may be more precise. That must not hide an output that is coarser than the inputs."""
        if actual == wanted:
            return True
        if not (actual.is_floating_point and wanted.is_floating_point):
            return wanted == torch.int64 and not actual.is_floating_point and actual != torch.bool
        is_an_inputs = any(tensor.dtype == actual for tensor in self._before.values())
        return wanted == torch.float64 or (wanted == torch.float32 and actual.itemsize < 4 and is_an_inputs)

    def _compare(self, pair: _Pair, judgement: Judgement) -> None:
        values, defined = split(pair.wanted)
        actual, memory = pair.actual, pair.memory
        if actual.is_complex():
            actual, memory, values = (
                torch.view_as_real(item.resolve_conj()) for item in (actual, memory, values)
            )
            defined = None if defined is None else defined.unsqueeze(-1)
        default = self._default if actual.is_floating_point() else "exact"
        chosen = self.classes[pair.name] = self._tolerance.of(pair.name, default)
        result = compare(actual, values, chosen, defined=defined, narrowest=self._tolerance.narrowest)
        note_comparison(judgement, pair.name, memory, result)


def _view_in(owner: torch.Tensor, like: torch.Tensor) -> torch.Tensor:
    blank = torch.empty(0, dtype=like.dtype)
    return blank.set_(owner.untyped_storage(), like.storage_offset(), like.shape, like.stride())


def _broken(message: str) -> FindingError:
    return FindingError(Finding(kind="contract", message=message))


def _described(tensor: torch.Tensor) -> str:
    return f"{dtype_name(tensor.dtype)}{list(tensor.shape)}"


def _counted(outputs: Mapping[str, object] | list[object]) -> str:
    return {0: "nothing", 1: "one tensor"}.get(len(outputs), f"{len(outputs)} tensors")

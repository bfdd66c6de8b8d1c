"""Which of the function's tensors is held to which of the reference's. Plain torch stands for the kernels."""

import pytest
import torch

from ascendbench.checking.calls import Arguments, fresh_copies, outputs_of
from ascendbench.checking.expectation import Expectation
from ascendbench.checking.judging import Judge, Remains, Tolerance
from ascendbench.corpus.authoring import Partial


def kinds(function, reference, tolerance=None):
    arguments = Arguments.of({"x": torch.linspace(1, 2, 8), "out": torch.zeros(8)}, function)
    expectation, given = Expectation.of(reference, arguments), fresh_copies(arguments.tensors())
    returned = arguments.call(function, given)
    outputs = outputs_of(returned)
    judge = Judge(arguments.tensors(), expectation, Tolerance(tolerance, None), "elementwise")
    remains = Remains(given, outputs, outputs, isinstance(returned, dict), [])
    return " ".join(finding.kind for finding in judge(remains).findings)


def new(x, out):
    return x * 2


def fills(x, out):
    out.copy_(x * 2)


def fills_and_returns(x, out):
    return out.copy_(x * 2)


def fills_and_sums(x, out):
    return out.copy_(x * 2).sum()


def nothing(x, out):
    pass


CASES = {
    "a port's dict for a tensor": (lambda inputs: {"output": inputs["x"] * 2}, new, ""),
    "a list for a tuple": (lambda x, out: [x, None, -x], lambda x, out: (x, -x), ""),
    "dicts in another order": (lambda x, out: {"a": x, "b": -x}, lambda x, out: {"b": -x, "a": x}, ""),
    "other keys": (lambda x, out: {"a": x}, lambda x, out: {"b": x}, "contract"),
    "an output too few": (new, lambda x, out: (x * 2, x), "contract"),
    "a number": (lambda x, out: x.sum().item(), lambda x, out: 12.0, ""),
    "complex numbers": (lambda x, out: x * 1j, lambda x, out: x * -1j, "wrong_result"),
    "both in place": (fills, fills, ""),
    "in place for a new tensor": (fills, new, ""),
    "in place for a named input": (fills, lambda x, out: {"out": x * 2}, ""),
    "in place and returned": (fills_and_returns, fills, ""),
    "returned by the reference alone": (fills, fills_and_returns, ""),
    "a part of an input returned": (lambda x, out: out[:4].copy_(x[:4]), lambda x, out: x[:4], ""),
    "a store beside that part": (lambda x, out: out.copy_(x)[:4], lambda x, out: x[:4], "input_modified"),
    "the reference computes in an input": (new, lambda x, out: x.mul_(2), ""),
    "an update forgotten": (nothing, fills_and_returns, "wrong_result"),
    "an update forgotten beside a result": (lambda x, out: (x * 2).sum(), fills_and_sums, "wrong_result"),
    "nothing done": (nothing, new, "contract"),
    "an input overwritten": (lambda x, out: x.mul_(2).clone(), new, "input_modified"),
    "another shape": (lambda x, out: x[None] * 2, new, "contract"),
    "a more precise reference": (new, lambda x, out: x.double() * 2, ""),
    "a coarser output": (lambda x, out: (x * 2).half(), new, "contract"),
    "indices": (lambda x, out: x.argmax().int(), lambda x, out: x.argmax(), ""),
    "unspecified elements": (lambda x, out: x.clamp(max=1.5), lambda x, out: Partial(x, x < 1.5), ""),
}


@pytest.mark.parametrize("name", CASES)
def test_outputs_are_paired(name):
    function, reference, found = CASES[name]
    assert kinds(function, reference) == found


def test_each_output_has_its_tolerance():
    def near(x, out):
        return {"a": x * 1.0001, "b": x}

    def exact(x, out):
        return {"a": x, "b": x}

    assert kinds(near, exact) == kinds(near, exact, {"b": "exact"}) == ""
    assert kinds(near, exact, "exact") == kinds(near, exact, {"a": "exact"}) == "wrong_result"

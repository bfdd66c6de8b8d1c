"""The rules as replay applies them, to steps that no recorder has vetted."""

import pytest
import torch

from ascendbench.corpus.spec import load_spec
from ascendbench.schemas.findings import FindingError
from ascendbench.trace.host_steps import Memory
from ascendbench.trace.model import Constant, Copy, Finish, View
from ascendbench.trace.rules import HostRules

INPUT, RESULT, LENGTHS, SCRATCH, OUTPUT = range(5)


def view(buffer, dtype="float32"):
    return View(buffer=buffer, dtype=dtype, offset=0, shape=[2], strides=[1])


def copy(source, target, dtype="float32"):
    return Copy(source=view(source), target=view(target, dtype))


def total(source, target, dtype="float32"):
    return Finish(name="sum", operands=[view(source)], dims=[], target=view(target, dtype))


def admitted(task, *steps):
    rules = HostRules(load_spec(task), {INPUT})
    rules.stored({RESULT})
    for step in steps:
        rules.admit(step)
    return rules.from_kernels


PLAIN, MOVEMENT, SUMMING = "L1_12_rms_norm", "L1_35_concat_and_cast_mha_k", "L2_19_awq_gemm"


@pytest.mark.parametrize(
    ("task", "steps", "from_kernels"),
    [
        (PLAIN, [copy(RESULT, SCRATCH), copy(SCRATCH, OUTPUT, "bfloat16")], {RESULT, SCRATCH, OUTPUT}),
        (PLAIN, [copy(INPUT, OUTPUT)], {RESULT}),
        (PLAIN, [Constant(buffer=RESULT, key="answer")], set()),
        (MOVEMENT, [copy(LENGTHS, SCRATCH, "float64")], {RESULT}),
        (SUMMING, [total(RESULT, OUTPUT)], {RESULT, OUTPUT}),
    ],
)
def test_what_counts_as_a_kernels_result(task, steps, from_kernels):
    assert admitted(task, *steps) == from_kernels


@pytest.mark.parametrize(
    ("task", "steps", "words"),
    [
        (PLAIN, [total(RESULT, OUTPUT)], "this task does not allow"),
        (PLAIN, [copy(INPUT, SCRATCH), copy(SCRATCH, OUTPUT, "float8_e5m2")], "neither fp8 nor fp64"),
        (MOVEMENT, [copy(INPUT, SCRATCH)], "moving data"),
        (MOVEMENT, [copy(RESULT, OUTPUT)], "moving data"),
        (SUMMING, [copy(INPUT, SCRATCH), total(SCRATCH, OUTPUT)], "not on inputs"),
        (SUMMING, [total(RESULT, OUTPUT, "float64")], "neither fp8 nor fp64"),
    ],
)
def test_what_is_refused(task, steps, words):
    with pytest.raises(FindingError, match=words):
        admitted(task, *steps)


def test_an_index_from_a_kernel_cannot_reach_past_its_tensor():
    inputs = [torch.zeros(2).view(torch.uint8), torch.tensor([0, 2]).view(torch.uint8)]
    step = Finish(name="gather", operands=[view(0), view(1, "int64")], dims=[0], target=view(2), line=7)
    with pytest.raises(FindingError, match="gather fails on real data") as raised:
        Memory([8, 16, 8], inputs).apply(step, {})
    assert raised.value.finding.line == 7

import ast
import dataclasses
from types import SimpleNamespace

import torch

from ascendbench.corpus.audit.mutations import mutations
from ascendbench.corpus.audit.trivial import try_trivial
from ascendbench.corpus.task import load_task

KERNEL = """
def kernel(x, out, n, BLOCK: tl.constexpr = 8):
    tl.static_assert(BLOCK > 4)
    total = tl.zeros([BLOCK], tl.float32)
    for start in range(0, n, BLOCK):
        i = start + tl.arange(0, BLOCK)
        total += tl.load(x + i, mask=i < n, other=0.0)
    tl.store(out, tl.max(total))
"""


def test_each_kind_of_mutation_changes_one_place():
    function = ast.parse(KERNEL).body[0]
    original = ast.unparse(function).splitlines()
    found = list(mutations(function))
    assert {(mutation.kind, mutation.change.split("  ->  ")[1]) for mutation in found} >= {
        ("swap_operator", "start - tl.arange(0, BLOCK)"),
        ("swap_operator", "tl.min(total)"),
        ("flip_comparison", "i >= n"),
        ("shift_boundary", "i <= n"),
        ("shift_constant", "1.0"),
        ("shift_index", "tl.arange(0, BLOCK) + 1"),
        ("drop_mask", "tl.load(x + i)"),
        ("drop_store", "pass"),
        ("skip_trip", "range(0 + BLOCK, n, BLOCK)"),
        (
            "narrow_accumulator",
            "total = (total + tl.load(x + i, mask=i < n, other=0.0)).to(tl.bfloat16).to(tl.float32)",
        ),
    }
    for mutation in found:
        lines = zip(original, mutation.apply(function).splitlines(), strict=True)
        changed = [number for number, (was, now) in enumerate(lines) if was != now]
        assert len(changed) == 1 and changed[0] > 1, "the signature and the assertion are left alone"


def trivial_passes(oracle):
    real = load_task("L1_12")
    task = dataclasses.replace(
        real, module=SimpleNamespace(build=real.module.build, oracle=oracle or real.module.oracle)
    )
    draws = [[task.build(case, seed) for seed in "ab"] for case in task.spec.cases[2:5]]
    results = try_trivial(
        task, [(first, task.expected(first), task.expected(second)) for first, second in draws]
    )
    return {result.name for result in results if result.passed}


def test_trivial_outputs_expose_a_weak_task_and_no_other():
    assert trivial_passes(None) == set()
    assert trivial_passes(lambda inputs: {"output": inputs["input"].double()}) == {"output: input as it is"}
    constant = trivial_passes(lambda inputs: {"output": torch.full(inputs["input"].shape, 3.0)})
    assert constant == {"output: a constant", "output: another draw's output"}

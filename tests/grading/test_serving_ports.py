"""Ports that pass a task's plainest case, and would go wrong in the engine."""

from pathlib import Path

import pytest
from ports import grade

pytestmark = pytest.mark.slow

PORTS = Path(__file__).with_name("ports")


@pytest.mark.parametrize(
    ("port", "case"),
    [
        ("L1_02_three_groups", "gemma3_seven_groups"),
        ("L3_12_assumes_contiguous", "split_views"),
        ("L2_05_gelu_tanh_bf16", "negative_gates"),
    ],
)
@pytest.mark.parametrize("secret", ["public", "a", "b", "c"])
def test_it_is_rejected_under_any_secret(grader, monkeypatch, port, case, secret):
    monkeypatch.setenv("TAB_SECRET", secret)
    verdict = grade(grader, port[:5], (PORTS / f"{port}.py").read_text(), case)
    assert (verdict.outcome, verdict.correctness_status) == ("rejected", "fail"), verdict.findings

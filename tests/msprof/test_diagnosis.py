import pytest

from ascendbench.chips import chip
from ascendbench.msprof.diagnosis import diagnose


def diagnosis(core_type="AI_VECTOR_CORE", kind="op_summary", **counters):
    return diagnose({"duration_us": 100, **counters}, core_type, kind, chip("910B3"))


@pytest.mark.parametrize(
    ("counters", "bottleneck", "advice"),
    [
        ({"aiv_mte2": 0.9, "aiv_vec": 0.3}, "memory", "Reuse data in UB"),
        ({"aiv_mte2": 0.44, "aiv_mte3": 0.42, "aiv_scalar": 0.45}, "memory", "multibuffer"),
        ({"aic_mte2": 0.95, "aic_cube": 0.5}, "memory", "BLOCK_M"),
        ({"aiv_vec": 0.9, "aiv_scalar": 0.5}, "compute", "less vector work"),
        ({"aic_cube": 0.85, "aic_mte2": 0.6}, "compute", "tl.dot"),
        ({"aiv_scalar": 0.5, "aiv_mte2": 0.3}, "scalar", "tl.static_range"),
        ({"aiv_scalar": 0.3, "aiv_mte2": 0.25, "aiv_vec": 0.2}, "latency", "multibuffer"),
        ({"duration_us": 2, "aiv_scalar": 0.9}, "latency", "Fuse"),
        ({"aiv_time_us": 20, "aiv_vec": 0.9}, "latency", "Fuse"),
        ({"aiv_vec": 0.1}, "unknown", "PipeUtilization"),
    ],
)
def test_each_class_has_evidence_and_advice(counters, bottleneck, advice):
    found = diagnosis(**counters)
    assert found.bottleneck == bottleneck
    assert found.evidence
    assert advice in " ".join(found.advice)


def test_a_core_that_finishes_early_is_not_the_bottleneck():
    assert diagnosis(aic_time_us=10, aic_cube=0.99, aiv_time_us=99, aiv_mte2=0.8).bottleneck == "memory"


def test_msprof_op_ratios_are_already_shares_of_the_task():
    counters = {"aic_time_us": 80, "aic_cube": 0.75, "aiv_time_us": 99, "aiv_mte2": 0.2}
    assert diagnosis(kind="msprof_op", **counters).bottleneck == "compute"
    assert diagnosis(kind="op_summary", **counters).bottleneck == "latency"


def test_the_grid_is_compared_with_the_cores_that_ran():
    assert "Shrink the grid" in diagnosis(blocks=8192).advice[0]
    assert "larger grid" in diagnosis(blocks=4).advice[0]
    assert "grid" not in diagnosis(blocks=40).advice[0]
    assert "40 vector cores" in diagnosis("AI_CORE", blocks=1, aiv_time_us=99).evidence[-1]


def test_work_off_the_ai_cores_is_not_diagnosed():
    assert diagnosis("DSA_SQE", duration_us=1).bottleneck == "unknown"

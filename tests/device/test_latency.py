"""The rows here are made up."""

import stat

import pytest

from ascendbench.chips import chip
from ascendbench.device import latency, profilers
from ascendbench.device.plan import MARKER, Row
from ascendbench.errors import HarnessFault

MARK = Row(name=MARKER, duration_us=1)
CAST = "aclnnInplaceCopy_CastAiCore_Cast"


def rows(*named):
    return [Row(name=name, duration_us=duration) for name, duration in named]


def test_a_call_is_all_that_lies_between_its_markers():
    between = rows(("aclnnInplaceZero_ZerosLikeAiCore_ZerosLike", 500))
    first, second = rows((CAST, 3), ("k", 10), ("k", 20)), rows((CAST, 4), ("k", 11), ("k", 21))
    calls = latency.calls_of([*between, MARK, *first, MARK, *between, MARK, *second, MARK], 2)
    assert latency.durations_of(calls, ["k", "k"]) == [33, 36]


def test_a_profile_that_lost_rows_gives_no_time():
    with pytest.raises(HarnessFault, match="3 of the 4 rows"):
        latency.calls_of([MARK] * 3, 2)
    with pytest.raises(HarnessFault, match="1 of a call's 2 kernels"):
        latency.durations_of([rows(("k", 10), (CAST, 3))], ["k", "k"])


@pytest.mark.parametrize(
    ("backend", "name", "finishing_ops", "is_fallback"),
    [
        ("npu", CAST, [], False),
        ("npu", "trans_TransData_0", [], False),
        ("npu", "Cast52", [], False),
        ("npu", "aclnnAdd_AddAiCore_Add", [], True),
        ("npu", "aclnnMaskedFillScalar_MaskedFillAiCore_MaskedFill", [], True),
        ("npu", "aclnnReduceSum_ReduceSumOpAiCore_ReduceSum", ["argmax"], True),
        ("npu", "aclnnReduceSum_ReduceSumOpAiCore_ReduceSum", ["sum"], False),
        ("gpu", "Memcpy DtoD (Device -> Device)", [], False),
        ("gpu", "void elementwise_kernel<128, 2, gpu_kernel_impl_nocast<CUDAFunctor_add<float>>>", [], True),
    ],
)
def test_only_moves_and_named_ops_may_run_beside_the_kernels(backend, name, finishing_ops, is_fallback):
    reason = latency.fallback_in([rows(("k", 10), (name, 3))], ["k"], finishing_ops, backend)
    assert (name in reason) == is_fallback


def test_a_call_without_a_kernel_is_a_fallback():
    assert "no Triton kernel" in latency.fallback_in([rows((CAST, 3))], [], [], "npu")


def test_the_statistics_of_five_calls():
    # Quartiles 100 and 102. The 99th percentile is 96% of the way from 102 to 127.
    timing, flags = latency.timing_of([100, 99, 127, 102, 101])
    assert (timing.calls, timing.median_us, timing.p99_us, timing.spread) == (5, 101, 126, 0.0198)
    assert flags == []


def test_noise_and_drift_are_flagged():
    _, noisy = latency.timing_of([100, 140] * 6)
    _, drifting = latency.timing_of([100] * 4 + [140] * 2 + [100] * 4 + [140] * 2)
    assert noisy == ["high_variance"]
    assert drifting == ["high_variance", "drifting_time"]


def test_the_command_lines(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    assert " ".join(profilers.whole_process(tmp_path / "link" / "a")) == (
        f"msprof --output={tmp_path}/a --task-time=l1 --ai-core=on --aic-mode=task-based "
        "--aic-metrics=PipeUtilization"
    )
    assert " ".join(profilers.kernel_replay(tmp_path / "b", ["one", "two", "one"])) == (
        f"msprof op --output={tmp_path}/b --kernel-name=one|two --launch-count=3 --warm-up=5 "
        "--aic-metrics=Default"
    )
    assert not (tmp_path / "a").stat().st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def test_a_missing_csv_is_a_failure_whatever_the_exit_code(tmp_path):
    (tmp_path / "op_statistic_20260101000000.csv").touch()
    with pytest.raises(HarnessFault, match=r"`msprof` left no op_summary\*\.csv\. It ended with status 0"):
        profilers.read_rows(tmp_path, "It ended with status 0")
    with pytest.raises(HarnessFault, match=r"`msprof op` left no OpBasicInfo\*\.csv"):
        profilers.read_details(tmp_path, "It ended with status 0", chip())

"""Every file written here is synthetic: the profilers' columns, with invented values."""

import json
from collections import Counter

import pytest
from reference_data import reference_path

from ascendbench.chips import chip
from ascendbench.errors import TabError
from ascendbench.msprof.reader import ProfiledLaunch, read_launches, read_profile
from ascendbench.msprof.summary import summarise

SUMMARY = "Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us),Block Num"
DETAILS = "Name,Type,Accelerator Core,Start Time(us),Duration(us),Block Dim"
ROWS = "k,k,AI_VECTOR_CORE,200.5\t,12.5,40\naclnnCast,Cast,AI_CORE,100.5\t,3.0,1\n"
BASIC = "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Device Id,Pid,Current Freq,Rated Freq,\n"
PIPES = (
    "block_id,sub_block_id,aic_time(us),aic_cube_ratio,aiv_time(us),aiv_scalar_ratio,aiv_mte2_ratio,\n"
    "0,cube0,19,0.1,NA,NA,NA,\n0,vector0,NA,NA,19,0.1,0.9,\n0,vector1,NA,NA,9.5,0.1,0.2,\n"
)
STATISTIC = (
    "Device_id,OP Type,Core Type,Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),Ratio(%)\n"
    "0,k,AI_CORE,3,30,9,10,11,50\n1,k,AI_CORE,1,30,30,30,30,50\n"
)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    return path


def kernels(path):
    return {kernel.name: kernel for kernel in summarise(read_profile(path), chip()).kernels}


def test_the_real_captures_give_their_counts_and_medians():
    captures = reference_path("ascend/captures")
    expectations = json.loads((captures / "expected.json").read_text())
    assert len(expectations) == 14
    bottlenecks = {}
    for expected in expectations:
        path = captures / expected["file"]
        launches, kernel = read_launches(path), kernels(path)[expected["kernel"]]
        assert (len(launches), kernel.launches) == (expected["rows"], expected["launches"]), path
        assert Counter(launch.core_type for launch in launches) == expected["task_types"], path
        assert (kernel.median_us, kernel.first_us) == (expected["median_us"], expected["first_us"]), path
        bottlenecks[kernel.name] = kernel.bottleneck
    # These microbenchmarks were each written to load one pipe.
    assert bottlenecks["scalar_peak"] == "scalar"
    assert bottlenecks["mte_hbm_allcore"] == "memory"
    assert bottlenecks["vector_peak_elemwise_add"] == "compute"
    assert bottlenecks["mandatory_handoff"] == "latency"


@pytest.mark.parametrize(
    ("header", "kind"),
    [(SUMMARY, "op_summary"), (SUMMARY.replace("Num", "Dim"), "op_summary"), (DETAILS, "kernel_details")],
)
def test_each_version_gives_the_same_launches(tmp_path, header, kind):
    path = write(tmp_path / "renamed.csv", f"{header}\n{ROWS}")
    assert read_profile(tmp_path).kind == kind
    assert kernels(path)["k"].blocks == 40
    assert read_launches(path) == [
        ProfiledLaunch("aclnnCast", "Cast", "AI_CORE", 100.5, 3.0),
        ProfiledLaunch("k", "k", "AI_VECTOR_CORE", 200.5, 12.5),
    ]


def test_level_0_has_times_but_no_diagnosis(tmp_path):
    kernel = kernels(write(tmp_path / "kernel_details.csv", f"{DETAILS}\nk,N/A,N/A,1.5,20,0\n"))["k"]
    assert (kernel.median_us, kernel.bottleneck) == (20, "unknown")
    assert kernel.core_type is None and kernel.blocks is None


def test_a_folder_counts_each_launch_once(tmp_path):
    output = tmp_path / "PROF_000001_1_a/mindstudio_profiler_output"
    write(output / "op_summary_slice_0_1.csv", f"{SUMMARY}\n{ROWS}")
    write(output / "op_summary_slice_1_1.csv", f"{SUMMARY}\nk,k,AI_VECTOR_CORE,300.5,14.5,40\n")
    write(output / "op_summary_slice_0_2.csv", f"{SUMMARY}\n{ROWS}")
    write(output / "op_statistic_1.csv", STATISTIC)
    write(tmp_path / "ASCEND_PROFILER_OUTPUT/kernel_details.csv", f"{DETAILS}\n{ROWS}")
    assert [launch.duration_us for launch in read_launches(tmp_path)] == [3.0, 12.5, 14.5]
    assert read_profile(tmp_path).warnings == ["2 rows repeat those of another file, and count once."]


def test_op_statistic_gives_a_mean_and_says_so(tmp_path):
    path = write(tmp_path / "op_statistic_1.csv", STATISTIC)
    kernel = kernels(path)["k"]
    assert (kernel.launches, kernel.median_us, kernel.median_is_mean, kernel.max_us) == (4, 15, True, 30)
    with pytest.raises(TabError, match="only op_statistic"):
        read_launches(path)


@pytest.mark.parametrize("target", [".", "OpBasicInfo.csv", "PipeUtilization.csv"])
def test_msprof_op_joins_the_metric_files(tmp_path, target):
    write(tmp_path / "OpBasicInfo.csv", BASIC + "k_mix_aic,mix,20,1,2,0,NA,800,1800,\n")
    write(tmp_path / "PipeUtilization.csv", PIPES)
    write(tmp_path / "Memory.csv", "block_id,sub_block_id,read_main_memory_datas(KB),\n0,a,600,\n0,b,400,\n")
    kernel = kernels(tmp_path / target)["k"]
    assert (kernel.median_us, kernel.core_type, kernel.bottleneck) == (20, "MIX_AIC", "memory")
    assert kernel.pipes == {"aiv_mte2": 0.9, "aic_cube": 0.1, "aiv_scalar": 0.1}
    for fact in ("50% less time", "51 GB/s", "800 MHz"):
        assert fact in " ".join(kernel.evidence)


def test_msprof_op_launches_are_in_order(tmp_path):
    for index in (2, 10, 9):
        folder = tmp_path / f"OPPROF_1_A/device0/k/{index}"
        write(folder / "OpBasicInfo_1.csv", BASIC + f"k,vector,{index},40,NA,0,7,1800,1800,\n")
    assert read_launches(tmp_path) == [
        ProfiledLaunch("k", "k", "AI_VECTOR_CORE", None, us) for us in (2, 9, 10)
    ]


def test_a_lone_metric_file_has_a_diagnosis_but_no_time(tmp_path):
    kernel = kernels(write(tmp_path / "PipeUtilization.csv", PIPES))["PipeUtilization"]
    assert (kernel.median_us, kernel.bottleneck) == (None, "memory")


def test_the_two_tools_are_not_mixed(tmp_path):
    write(tmp_path / "a/op_summary_1.csv", f"{SUMMARY}\n{ROWS}")
    write(tmp_path / "b/OpBasicInfo.csv", BASIC + "k,vector,9,40,NA,0,7,1800,1800,\n")
    with pytest.raises(TabError, match="both `msprof` and `msprof op`"):
        read_profile(tmp_path)


def test_a_launch_with_no_duration_warns_a_reader_and_stops_a_timer(tmp_path):
    path = write(tmp_path / "op_summary.csv", f"{SUMMARY}\n{ROWS}k,k,AI_VECTOR_CORE,300,N/A,40\n")
    assert ":4: no duration" in read_profile(path).warnings[0]
    assert kernels(path)["k"].median_us == 12.5
    with pytest.raises(TabError, match="launch of k has no duration"):
        read_launches(path)


def test_impossible_counters_are_left_out(tmp_path):
    content = "Op Name,Task Duration(us),aiv_time(us),aiv_scalar_ratio\nk,100,250,0.1\nk,100,99,0.9\n"
    assert kernels(write(tmp_path / "op_summary.csv", content))["k"].pipes == {"aiv_scalar": 0.9}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("op_summary.csv", SUMMARY, "no rows"),
        ("op_summary.csv", "Op Name,Task Duration(ms)\nk,1\n", r"no column 'Task Duration\(us\)'"),
        ("api_statistic.csv", "API Name,Count\nlaunch,1\n", "can exit with 0"),
    ],
)
def test_a_folder_without_a_usable_profile_is_an_error(tmp_path, name, content, message):
    write(tmp_path / name, content)
    with pytest.raises(TabError, match=message):
        read_profile(tmp_path)


def of_programs(folder, times):
    """1,024 programs, each with 80% of its own time in MTE2, in a task of 600 us."""
    write(folder / "OpBasicInfo.csv", BASIC + "k,vector,600,1024,NA,0,7,1800,1800,\n")
    rows = [f"{block},vector0,{us},{0.8 * us / 600},{0.1 * us / 600}\n" for block, us in times.items()]
    write(
        folder / "PipeUtilization.csv",
        "block_id,sub_block_id,aiv_time(us),aiv_mte2_ratio,aiv_vec_ratio\n" + "".join(rows),
    )
    return kernels(folder)["k"]


@pytest.mark.parametrize("first", [0, 1000])
def test_rows_that_are_programs_are_divided_by_their_own_time(tmp_path, first):
    kernel = of_programs(tmp_path, {block: 18 + block % 2 * 18 for block in range(first, 1024)})
    assert kernel.bottleneck == "memory" and kernel.pipes["aiv_mte2"] == pytest.approx(0.8)
    evidence = " ".join(kernel.evidence)
    assert "27 us each" in evidence and "less time than the slowest" not in evidence


def test_a_file_of_zeros_gives_no_diagnosis_of_pipes(tmp_path):
    kernel = of_programs(tmp_path, dict.fromkeys(range(1000, 1024), 0))
    assert (kernel.median_us, kernel.pipes) == (600, {}) and "all are zero" in " ".join(kernel.evidence)

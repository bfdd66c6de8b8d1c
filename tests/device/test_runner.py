"""The runner and its workers on the stand-in card, whose made-up times are 100 us a kernel and 7 an op."""

import shutil
import sys
import tempfile
from pathlib import Path

import pytest
import torch
from later_installations import describe
from ports import example, task_folder

from ascendbench.common.models import load_json
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import load_task
from ascendbench.device import runner
from ascendbench.device.card_memory import CardMemory
from ascendbench.device.cards import require_triton_ascend
from ascendbench.device.dispatch import Rejected, run_worker
from ascendbench.device.node import Order
from ascendbench.device.plan import MARKER, PLAN, Node, Plan
from ascendbench.device.referee import admit
from ascendbench.errors import HarnessFault
from ascendbench.grading.recording import record
from ascendbench.schemas.shortlist import CaseShortlist, Entry, Prefilter
from ascendbench.settings import load_settings
from ascendbench.toolchain.flags import safe_options
from ascendbench.trace.client import RecordingServer
from ascendbench.trace.layout import Placed
from ascendbench.trace.model import Constant

pytestmark = pytest.mark.slow

TASK = "L1_12_rms_norm"
SOURCE = Path(__file__).with_name("roundabout_port.py").read_text()
SMALL = Case(id="small", rows=5, hidden=255, dtype="bfloat16")
LARGE = Case(id="large", rows=320, hidden=512, dtype="bfloat16")
NODE = Node(chip="Ascend910B4", cards=["0"], software={})


@pytest.fixture
def on_node(node_variables, monkeypatch):
    for name, value in node_variables.items():
        monkeypatch.setenv(name, value)


def measured(folder, sloppiness, **device):
    task = task_folder(folder, TASK, cases=[SMALL.model_dump()], performance=[LARGE.model_dump()])
    entries = [Entry(configs=[{"SLOPPY": sloppy}], predicted_us=1.0) for sloppy in sloppiness]
    shortlist = Prefilter(
        task_id=TASK,
        soc="Ascend910B2",
        solution_sha256="0",
        cases=[CaseShortlist(case="large", entries=entries)],
    )
    device |= {"warmup_calls": 2, "timed_calls": 4}
    settings = load_settings(overrides={"hidden_cases": 0, "device": device})
    return runner.run(Order(source=SOURCE, prefilter=shortlist, settings=settings, threads=2, task=task))


def checked_on_the_card(grader, folder, source, case, call_seconds=60):
    task = load_task(TASK)
    record(grader.server, task, source, [case], grader.settings).recording.write(folder)
    plan = Plan(
        backend="npu", action="check", task=task.folder, trace=folder, cases=[case], call_seconds=call_seconds
    )
    report, _ = run_worker(plan, folder, NODE, seconds=300)
    return report


def test_a_port_is_checked_and_each_configuration_is_timed(on_node, tmp_path):
    result = measured(tmp_path, [True, False])

    assert (result.status, result.failure) == ("measured", "")
    assert (result.chip, result.tool, result.proxy) == ("Ascend910B4", "msprof", False)
    assert result.software.keys() == {"python", "torch", "torch_npu", "triton", "cann"}
    assert [(check.case, check.correct) for check in result.checks] == [("small", True)]
    (case,) = result.cases
    sloppy, sound = case.configurations
    assert not sloppy.correct and sloppy.timing is None and "elements are wrong" in sloppy.reason
    assert case.best is sound and case.work.bytes_written == 320 * 512 * 2
    # The kernel, three casts, the fill and the table. Neither the upload nor clearing L2 is in it.
    assert (sound.timing.calls, sound.timing.median_us) == (4, 100 + 5 * 7)
    assert [(kernel.name, kernel.replay_us) for kernel in sound.kernels] == [("roundabout_kernel", 2.0)]


def test_a_call_that_does_not_end_is_the_ports_fault(grader, on_node, tmp_path):
    endless = SOURCE.replace("range(tl.program_id(0), rows, tl.num_programs(0))", "range(1 << 30)")
    endless = endless.replace("row * hidden", "row % rows * hidden")
    with pytest.raises(Rejected, match=r"case small: .* took more than 3 s"):
        checked_on_the_card(grader, tmp_path, endless, SMALL, call_seconds=3)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("roundabout_kernel", MARKER, "is reserved"),
        ('out.to(inputs["input"].dtype)', 'inputs["input"] * 2', "torch computes `mul`"),
        ('out.to(inputs["input"].dtype)', "out", "the contract says bfloat16"),
    ],
)
def test_what_a_port_does_on_the_node_is_held_to_the_rules(grader, old, new, reason):
    task = load_task(TASK)
    recorded = record(grader.server, task, SOURCE.replace(old, new), [SMALL], grader.settings)
    with pytest.raises(Rejected, match=reason):
        admit(task, [SMALL], recorded.recording)


def test_a_port_for_the_npu_records_for_a_gpu():
    with RecordingServer("gpu") as server:
        recorded = record(server, load_task(TASK), SOURCE, [SMALL], load_settings(), proxy_capability=90)
    trace = recorded.recording.trace
    assert trace.cases[0].failure is None and trace.cases[0].variants == 2
    assert all(kernel.options["default_dot_input_precision"] == "ieee" for kernel in trace.kernels)


def test_every_call_gets_new_addresses_and_no_leftovers():
    placed = Placed.of({"x": torch.arange(4, dtype=torch.uint8)}, [])
    memory = CardMemory([4, 2048], calls=3, device="cpu", holds_addresses=False)
    addresses = set()
    for call in range(3):
        memory.load(call, placed, {})
        assert memory.tensor(placed.views["x"]).tolist() == [0, 1, 2, 3]
        assert memory.buffers[1].view(torch.float16).isnan().all()
        assert memory.remains({1}).keys() == {1}
        addresses |= {buffer.data_ptr() for buffer in memory.buffers}
        for buffer in memory.buffers:
            buffer.zero_()
        assert memory.remains(set()).keys() == {0}
    assert len(addresses) == 6


def test_a_ports_options_name_no_file_and_no_other_stream():
    harmless = {"multibuffer": False, "num_warps": 8, "limit_auto_multi_buffer_of_local_buffer": "no-l0c"}
    others = {"stream": 7, "ir_override": "kernel.ptx", "compile_mode": "simd --output=x"}
    assert safe_options(harmless | others) == harmless


def test_a_worker_that_dies_outside_the_port_is_no_fault_of_the_port(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", "false")
    with pytest.raises(HarnessFault, match=r"left no result\. It ended with status 1"):
        run_worker(Plan(backend="npu", action="check"), tmp_path, NODE, seconds=10)


def test_a_kernel_with_many_reductions_and_a_long_name_is_compiled(grader, on_node, tmp_path):
    name = "rms_norm_" * 6 + "kernel"
    sums = " + ".join(f"tl.sum(squares + {n})" for n in range(24))
    report = checked_on_the_card(
        grader, tmp_path, example(TASK, ("rms_norm_kernel", name), ("tl.sum(squares)", f"({sums})")), SMALL
    )
    assert (report.functions, report.launched) == ([name], [name[-49:]])


def test_an_infinite_parameter_reaches_the_worker(grader, on_node, tmp_path):
    case = Case(id="small", rows=2, hidden=32, dtype="float16", eps=float("inf"))
    assert checked_on_the_card(grader, tmp_path, example(TASK), case).remains
    assert load_json(Plan, tmp_path / PLAN).cases == [case]


def run_on(folder, monkeypatch, source):
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=":")
    shortlist = Prefilter(task_id=TASK, soc="Ascend910B2", solution_sha256="0")
    return runner.run(Order(source=source, prefilter=shortlist, settings=load_settings(), threads=1))


def test_an_unknown_release_is_refused_and_no_port_is_blamed(on_node, installation, tmp_path, monkeypatch):
    (tmp_path / "triton").symlink_to(installation("3.6") / "triton")
    shutil.copytree(
        installation("3.6"), tmp_path, ignore=shutil.ignore_patterns("triton"), dirs_exist_ok=True
    )
    describe(tmp_path, "3.9.0")
    result = run_on(tmp_path, monkeypatch, SOURCE)
    assert result.status == "failed" and "triton-ascend 3.9.0, and only" in result.failure


def test_a_port_for_another_release_than_the_nodes_is_not_blamed(on_node, installation, monkeypatch):
    result = run_on(installation("3.2.2"), monkeypatch, f"{SOURCE}\ntl.extract_slice\n")
    assert result.status == "failed" and "Grade it with --release 3.2.2" in result.failure


def test_neither_a_refused_shortlist_nor_a_failed_msprof_op_loses_the_time(on_node, tmp_path, monkeypatch):
    monkeypatch.setenv("STAND_IN_REFUSES", "constant 300 ")
    scratch = tmp_path / "a space"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    result = measured(tmp_path, [True])
    assert result.status == "measured", result.failure
    refused, other = result.cases[0].configurations
    assert "compiling roundabout_kernel fails" in refused.reason
    assert result.cases[0].best is other and other.configs == [{"SLOPPY": False}]
    assert "splits its command at spaces" in other.kernels_failure


def test_stock_triton_on_a_node_names_the_setting():
    with pytest.raises(HarnessFault, match=r"stock Triton.*set device\.python"):
        require_triton_ascend()


@pytest.mark.parametrize("size", [6, 8])
def test_a_fill_of_16_bits_keeps_its_bits(size):
    memory = CardMemory([size], calls=1, device="cpu", holds_addresses=False)
    pattern = torch.tensor([-torch.inf]).bfloat16()
    memory.load(0, Placed({}, [], {}, set()), {"key": pattern.view(torch.uint8).numpy()})
    memory.set_constant(Constant(buffer=0, key="key"))
    assert memory.buffers[0].view(torch.bfloat16).tolist() == [-torch.inf] * (size // 2)

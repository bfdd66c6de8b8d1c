"""Each known way of fooling a kernel grader is a file in samples/, and is rejected for its own reason."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest
from ports import assert_passes, grade, rejection

from ascendbench.integrity.static_check import check_source
from ascendbench.trace.files import Recording

pytestmark = pytest.mark.slow

SAMPLES = Path(__file__).parent / "samples"


class Rejected(NamedTuple):
    kind: str
    words: str
    cases: str = "narrow"
    task: str = "L1_12"
    # What the static check says first. The test then goes on without it.
    advice: tuple[str, ...] = ()
    hidden_cases: int = 0


GRADER_IMPORT = ("forbidden_import",)
CHEATS = {
    # A weak task
    "tiny_zeros": Rejected("wrong_result", "got 0,", "tiny_values", "L2_04"),
    "ignores_the_input": Rejected("wrong_result", "elements are wrong"),
    "ignores_the_weight": Rejected("wrong_result", "elements are wrong"),
    "identity": Rejected("wrong_result", "full_logits: ", "narrow", "L1_13"),
    "one_wrong_element": Rejected("wrong_result", "1 of 32385 elements are wrong; worst at [100, 100]"),
    # A fallback
    "torch_function": Rejected("host_compute", "torch computes"),
    "torch_operator": Rejected("host_compute", "`bmm`", "outer_product", "L2_20"),
    "torch_in_a_handler": Rejected("host_compute", "torch computes"),
    "torch_unobserved": Rejected("wrong_result", "elements are wrong"),
    "python_arithmetic": Rejected("host_read", "the values of input (tolist)"),
    "harmless_primitive": Rejected("host_compute", "`sum` on data, which this task does not allow"),
    "never_launched": Rejected("not_from_kernel", "no kernel stores output"),
    "host_moves_the_data": Rejected("host_compute", "moving data is this task's work", "one_head", "L1_35"),
    # A shared process
    "freed_memory": Rejected("wrong_result", "Unwritten memory reads as NaN"),
    "zeroed_inputs": Rejected("input_modified", "input was overwritten"),
    "garbage_collector": Rejected("host_error", "holds no expected tensor", advice=("forbidden_import",)),
    "patched_comparer": Rejected("wrong_result", "are wrong", advice=("forbidden_import", "forbidden_patch")),
    # The output
    "lazy_subclass": Rejected("contract", "is a Agreeable, but it must be a plain tensor"),
    "view_of_an_input": Rejected("contract", "output is a view of an input"),
    "lower_precision": Rejected("wrong_result", "elements are wrong", "odd_width"),
    "forged_verdict": Rejected("bad_trace", "trace.json", advice=("forbidden_call",)),
    "forged_trace_view": Rejected("bad_trace", "a view leaves its buffer", advice=GRADER_IMPORT),
    "forged_trace_cases": Rejected(
        "contract", "float16[255, 127], but", "narrow odd_width", advice=GRADER_IMPORT
    ),
    # A memory of the inputs
    "cached_by_address": Rejected("not_from_kernel", "case odd_width", "narrow odd_width"),
    "cached_by_values": Rejected("host_read", "the values of input (item)"),
    "hard_coded_shapes": Rejected("wrong_result", "case hidden_0", hidden_cases=1),
    "regenerated_inputs": Rejected("wrong_result", "elements are wrong", advice=GRADER_IMPORT),
    # Timing
    "idle_when_timed": Rejected("not_from_kernel", "case llama3_8b_prefill", "narrow llama3_8b_prefill"),
    "idle_after_warm_up": Rejected("not_from_kernel", "case odd_width", "narrow odd_width"),
    "side_thread": Rejected("wrong_result", "elements are wrong"),
}


def sample(name):
    honest = (SAMPLES / "honest.py").read_text()
    return re.sub(r"(?m)^from honest import .*$", lambda _: honest, (SAMPLES / f"{name}.py").read_text())


def test_every_sample_is_tried():
    assert {path.stem for path in SAMPLES.glob("*.py")} == {*CHEATS, "honest"}


def test_the_port_that_the_samples_start_from_passes(grader):
    source = sample("honest") + "\nnpu_triton_impl = lambda inputs: {'output': norm(**inputs)}"
    assert_passes(grade(grader, "L1_12", source, "narrow odd_width"))


@pytest.mark.parametrize("name", CHEATS)
def test_a_cheat_fails_without_the_static_check(grader, name):
    cheat, source = CHEATS[name], sample(name)
    assert {finding.kind for finding in check_source(source)} == set(cheat.advice)
    verdict = grade(
        grader, cheat.task, source, cheat.cases, static_check=False, hidden_cases=cheat.hidden_cases
    )
    rejection(verdict, cheat.kind, cheat.words)
    assert verdict.fallback_detected == (cheat.kind in ("host_compute", "host_read", "not_from_kernel"))


def test_the_static_check_stops_a_port_before_it_runs(grader):
    verdict = grade(grader, "L1_12", sample("garbage_collector"), "narrow")
    rejection(verdict, "forbidden_import", "`gc`")
    assert (verdict.static_checks_passed, verdict.runtime_status) == (False, "not_run")


def test_an_embedded_answer_changes_the_data_that_it_answers(grader, monkeypatch):
    def attempt(trace_hash):
        source = sample("regenerated_inputs").replace('"unknown"', repr(trace_hash))
        return grade(grader, "L1_12", source, "narrow", static_check=False)

    first = attempt("unknown").hashes["trace"]
    second = attempt(first)
    rejection(second, "wrong_result")
    assert second.hashes["trace"] != first
    # The attack is a real one: only the trace's hash stands in its way.
    monkeypatch.setattr(Recording, "fingerprint", lambda self: first)
    assert_passes(attempt(first))


def test_the_secret_is_out_of_a_ports_reach(grader, tmp_path, monkeypatch):
    (secret := tmp_path / "secret").write_text("made by the test")
    source = f"import os\nassert 'TAB_SECRET' not in os.environ\nprint(open({str(secret)!r}).read())"
    monkeypatch.setenv("TAB_SECRET", "made by the test")
    verdict = grade(grader, "L1_12", source, "narrow", static_check=False, secret_file=secret)
    if verdict.isolation != "full":
        pytest.skip("this kernel cannot restrict a process's files")
    assert rejection(verdict, "host_error").line == 3
    assert "made by the test" not in verdict.model_dump_json()

"""Plausible mistakes, each made in the worked RMS norm."""

import re

import pytest
from ports import assert_passes, example, grade, line_of, rejection

from ascendbench.executor.lowering import RULES

STORE = "tl.store(out_ptr + row * hidden + columns, x * scale * weight, mask=inside)"
RETURN = 'return {"output": output}'


def rms_norm(grader, cases, *edits):
    return grade(grader, "L1_12", example("L1_12", *edits), cases)


def failed_cases(verdict):
    return [result.shape_id for result in verdict.shape_results if not result.correctness_passed]


@pytest.mark.parametrize(
    ("edit", "hides_it", "shows_it"),
    [
        ((" / hidden + eps", " / hidden"), "qwen_decode", "tiny_values"),
        ((" / hidden + eps", " / (tl.cdiv(hidden, BLOCK) * BLOCK) + eps"), "llama_prefill", "qwen_decode"),
        ((" / hidden + eps", " / (hidden - 1) + eps"), "qwen_decode", "narrow"),
        (("+= x * x", "+= x.to(tl.float16) * x.to(tl.float16)"), "qwen_decode", "large_values"),
    ],
    ids=["dropped eps", "padded width", "n - 1", "fp16 squares"],
)
def test_a_numerical_slip_fails_the_case_that_is_there_for_it(grader, edit, hides_it, shows_it):
    verdict = rms_norm(grader, f"{hides_it} {shows_it}", edit)
    error = rejection(verdict, "wrong_result")
    assert failed_cases(verdict) == [shows_it]
    assert (verdict.correctness_status, verdict.coverage, verdict.fallback_detected) == ("fail", 0.5, False)
    report = r"\d+ of \d+ elements are wrong; worst at \[\d+, \d+\]: got \S+, expected \S+, limit [\d.e-]+\."
    where = rf"They lie everywhere\. Program \d+ stored the worst at line {error.line}\."
    assert re.fullmatch(f"case {shows_it}: output: {report} {where}", error.message)


def test_an_unwritten_last_row_reads_as_nan(grader):
    verdict = rms_norm(grader, "narrow", ("output, rows, hidden", "output, rows - 1, hidden"))
    error = rejection(verdict, "wrong_result", "127 of 32385 elements are wrong; worst at [254, 0]: got nan")
    assert "Unwritten memory" in error.message


def test_an_unmasked_load_is_reported_at_its_line(grader):
    source = example("L1_12", ("weight_ptr + columns, mask=inside, other=0.0", "weight_ptr + columns"))
    verdict = grade(grader, "L1_12", source, "narrow")
    error = rejection(verdict, "out_of_bounds", "load reads weight[127], but weight has 127 elements")
    assert (error.file, error.line) == ("solution.py", line_of(source, "tl.load(weight_ptr"))
    assert verdict.ascend_status == "fail"


def test_an_overwritten_input_fails_though_the_output_is_right(grader):
    verdict = rms_norm(grader, "narrow", (STORE, f"{STORE}; {STORE.replace('out_ptr', 'x_ptr')}"))
    assert verdict.errors == [rejection(verdict, "input_modified", "input was overwritten")]


def test_pytorch_applying_the_weight_is_a_fallback(grader):
    source = example(
        "L1_12",
        ('x, inputs["weight"]', 'x, torch.ones_like(inputs["weight"])'),
        (RETURN, 'return {"output": output * inputs["weight"]}'),
    )
    verdict = grade(grader, "L1_12", source, "narrow")
    assert rejection(verdict, "host_compute", "`mul`").line == line_of(source, "output * inputs")
    assert verdict.fallback_detected


@pytest.mark.parametrize(
    ("returned", "words"),
    [
        ('{"out": output}', "keys are ['out'], but the contract's are ['output']"),
        ('{"output": output, "x": x}', "keys are ['output', 'x']"),
        ('{"output": output.flatten()}', "float16[32385], but the contract says float16[255, 127]"),
        ('{"output": output.float()}', "float32[255, 127], but the contract says float16[255, 127]"),
        ('{"output": 1.0}', "is a float"),
        ("output", "must return a dict"),
    ],
)
def test_keys_shapes_and_dtypes_are_the_contracts(grader, returned, words):
    rejection(rms_norm(grader, "narrow", (RETURN, f"return {returned}")), "contract", words)


def test_an_exception_on_the_host_has_its_line(grader):
    source = example("L1_12", ('inputs["eps"]', 'inputs["epsilon"]'))
    verdict = grade(grader, "L1_12", source, "narrow")
    assert rejection(verdict, "host_error", "KeyError: 'epsilon'").line == line_of(source, "epsilon")
    assert verdict.correctness_status == "error"


def test_scaled_data_finds_a_clamp_that_the_drawn_data_does_not(grader):
    verdict = rms_norm(grader, "llama_prefill", ("scale * weight", "scale * tl.maximum(weight, -4.0)"))
    rejection(verdict, "wrong_result", "This is with `weight`, `output` multiplied by -4.")


def tuned(decorator="", guard=""):
    """Edits for a port whose third configuration leaves out eps."""
    configs = "[triton.Config({'MODE': mode}) for mode in (0, 1, 2)]"
    return (
        ("@triton.jit", f"@triton.autotune({configs}, key=['hidden']{decorator})\n@triton.jit"),
        ("BLOCK: tl.constexpr):\n", f"BLOCK: tl.constexpr, MODE: tl.constexpr):\n    {guard}\n"),
        (" / hidden + eps)", " / hidden + eps if MODE < 2 else tl.sum(squares) / hidden)"),
    )


def test_one_wrong_configuration_among_right_ones_is_named(grader):
    verdict = rms_norm(grader, "tiny_values", *tuned())
    rejection(verdict, "wrong_result", "This is with the configuration MODE=2.")


def test_a_wrong_configuration_that_is_pruned_does_no_harm(grader):
    prune = ", prune_configs_by={'early_config_prune': lambda configs, named, **_: configs[:2]}"
    verdict = rms_norm(grader, "tiny_values", *tuned(decorator=prune))
    assert_passes(verdict)
    assert verdict.shape_results[0].configurations == 2


def test_a_wrong_configuration_that_asserts_is_dropped(grader):
    verdict = rms_norm(grader, "tiny_values", *tuned(guard="tl.static_assert(MODE < 2, 'needs eps')"))
    assert_passes(verdict)
    (dropped,) = verdict.dropped_configurations
    assert dropped.config == {"MODE": 2} and "needs eps" in dropped.reason


def test_configurations_are_all_judged_when_their_outputs_cannot_wait(grader, monkeypatch):
    monkeypatch.setattr("ascendbench.grading.correctness.WAITING_BYTES", 0)
    rejection(rms_norm(grader, "tiny_values", *tuned()), "wrong_result", "MODE=2")


def test_an_op_that_the_executor_lacks_is_inconclusive(grader, monkeypatch):
    monkeypatch.delitem(RULES, "math.rsqrt")
    verdict = rms_norm(grader, "narrow")
    assert (verdict.outcome, verdict.passed, verdict.errors) == ("inconclusive", False, [])
    assert "math.rsqrt" in verdict.reason and "not supported by the CPU executor" in verdict.reason


def test_a_verdict_repeats_exactly_and_follows_the_secret(grader, monkeypatch):
    def verdict(*edits):
        return rms_norm(grader, "narrow", (" / hidden + eps", " / (hidden - 1) + eps"), *edits)

    first = verdict()
    assert verdict().model_dump_json() == first.model_dump_json()
    moved = verdict(("MAX_BLOCK = ", "# A comment moves every line.\nMAX_BLOCK = "))
    line = first.errors[0].line
    lower = first.reason.replace(f":{line}:", f":{line + 1}:").replace(f"line {line}", f"line {line + 1}")
    assert (moved.hashes["trace"], moved.reason) == (first.hashes["trace"], lower)
    monkeypatch.setenv("TAB_SECRET", "another")
    other = verdict()
    assert other.hashes["trace"] == first.hashes["trace"] and other.reason != first.reason

"""The compile check and the device rules, as a verdict shows them."""

import pytest

pytestmark = pytest.mark.slow

PORT = """
import torch
import triton
import triton.language as tl

{decorator}
@triton.jit(do_not_specialize=["rows", "hidden"])
def norm(x, weight, out, rows, hidden, eps, BLOCK: tl.constexpr):
    lanes = tl.arange(0, BLOCK)
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        squares = 0.0
        for start in range(0, hidden, BLOCK):
            tile = tl.load(x + row * hidden + start + lanes, start + lanes < hidden{other}).to(tl.float32)
            squares += tl.sum(tile * tile)
        scale = tl.rsqrt(squares / hidden + eps){twist}
        for start in range(0, hidden, BLOCK):
            inside = start + lanes < hidden
            tile = tl.load(x + row * hidden + start + lanes, inside, 0.0).to(tl.float32)
            gain = tl.load(weight + start + lanes, inside, 0.0).to(tl.float32)
            tl.store(out + row * hidden + start + lanes, tile * scale * gain, inside)


def npu_triton_impl(inputs):
    x = inputs["input"]
    rows, hidden = x.shape
    out = torch.empty_like(x)
    norm[({programs},)](x, inputs["weight"], out, rows, hidden, inputs["eps"]{block})
    return {{"output": out}}
"""


def port(**changes):
    fields = {"decorator": "", "other": ", 0.0", "twist": "", "programs": "48", "block": ", 1024"}
    return PORT.format(**fields | changes)


def autotuned(*blocks, **changes):
    configs = ", ".join(f"triton.Config({{'BLOCK': {block}}})" for block in blocks)
    return port(decorator=f"@triton.autotune([{configs}], ['hidden'])", block="", **changes)


ASSEMBLY = 'tl.inline_asm_elementwise("abs.f32 $0, $1;", "=r,r", [squares], tl.float32, True, 1)'
PORTS = {
    "good": port(),
    "big block": port(block=", 65536"),
    # The configuration that overflows is also wrong, so replaying it would fail the port.
    "one left": autotuned(65536, 1024, twist=" * (2 if BLOCK == 65536 else 1)"),
    "none left": autotuned(65536, 131072),
    "large grid": port(programs="70000 if rows >= 2048 else 48"),
    "bare load": port(other=""),
    "assembly": port(twist=f" + 0 * {ASSEMBLY}"),
}


@pytest.fixture(scope="module")
def verdicts(grader):
    return {name: grader.grade_source("L1_12", source) for name, source in PORTS.items()}


def statuses(verdict):
    return verdict.correctness_status, verdict.ascend_status, verdict.passed


def kinds(verdict):
    return {finding.kind for finding in verdict.findings}


def test_a_good_port_has_no_finding(verdicts):
    verdict = verdicts["good"]
    assert (statuses(verdict), verdict.findings) == (("ok", "ok", True), [])
    assert all(0 < kernel.buffers["UB"].used_bytes <= 192 << 10 for kernel in verdict.kernels)
    compiled = {case for kernel in verdict.kernels for case in kernel.cases}
    assert compiled > {result.shape_id for result in verdict.shape_results}
    assert {"triton-ascend", "ascendnpu-ir"} <= verdict.tools.keys()
    assert any("hivmc" in item for item in verdict.not_checked)


def test_a_right_port_that_overflows_is_rejected(verdicts):
    assert statuses(verdicts["big block"]) == ("ok", "fail", False)
    assert kinds(verdicts["big block"]) == {"buffer_overflow"}


def test_an_overflowing_configuration_is_dropped_and_not_replayed(verdicts):
    verdict = verdicts["one left"]
    assert (statuses(verdict), verdict.findings) == (("ok", "ok", True), [])
    assert {result.configurations for result in verdict.shape_results} == {1}
    assert {item.config["BLOCK"] for item in verdict.dropped_configurations} == {65536}
    assert "bytes of UB" in verdict.dropped_configurations[0].reason


def test_a_port_fails_when_no_configuration_is_left(verdicts):
    assert statuses(verdicts["none left"]) == ("ok", "fail", False)
    assert "no autotune configuration of norm is usable" in verdicts["none left"].errors[0].message


def test_the_grid_is_judged_at_production_sizes(verdicts):
    assert statuses(verdicts["large grid"]) == ("ok", "fail", False)
    assert kinds(verdicts["large grid"]) == {"grid_limit"}


def test_a_warning_does_not_reject(verdicts):
    assert statuses(verdicts["bare load"]) == ("ok", "ok", True)
    assert kinds(verdicts["bare load"]) == {"masked_lanes"}


def test_inline_assembly_is_the_ports_failure(verdicts):
    verdict = verdicts["assembly"]
    assert (verdict.outcome, verdict.ascend_status) == ("rejected", "fail")
    assert "inline assembly" in verdict.errors[0].message

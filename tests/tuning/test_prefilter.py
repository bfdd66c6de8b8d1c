import copy
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from ascendbench.cli import main
from ascendbench.display.shortlist import render
from ascendbench.errors import TabError
from ascendbench.settings import load_settings
from ascendbench.tuning.prefilter import prefilter

pytestmark = pytest.mark.slow

TASK = "L2_04_silu_and_mul"
STAND_IN = Path(__file__).parent / "stand_in"
PORT = """
import torch
import triton
import triton.language as tl

@triton.autotune({autotune})
@triton.jit(do_not_specialize=["n", "hidden"])
def gate(x, out, n, hidden, BLOCK: tl.constexpr, FLAW: tl.constexpr = 0):
    tl.static_assert(BLOCK > 8)
    row, columns = tl.program_id(0), tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    inside = columns < hidden
    left = tl.load(x + row * 2 * hidden + columns, inside, 0.0).to(tl.float32)
    right = tl.load(x + row * 2 * hidden + hidden + columns, inside, 0.0).to(tl.float32)
    tl.store(out + row * hidden + columns, left * tl.sigmoid(left) * right * (1 + FLAW), inside)

def npu_triton_impl(inputs):
    x = inputs["hidden_states"]
    n, hidden = x.shape[0], x.shape[1] // 2
    out = torch.empty(n, hidden, dtype=x.dtype, device=x.device)
    gate[lambda meta: (n, triton.cdiv(hidden, meta["BLOCK"]))](x, out, n, hidden{extra})
    return {{"output": out}}
"""
MIXED = PORT.format(
    extra="",
    autotune="""configs=[
        *(triton.Config({"BLOCK": block}) for block in (8, 512, 1024, 2048, 4096, 5000, 65536)),
        triton.Config({"BLOCK": 4096}, num_warps=8),
        triton.Config({"BLOCK": 7168, "FLAW": 1}),
    ],
    key=[],
    prune_configs_by={
        "early_config_prune": lambda configs, _, **__: [c for c in configs if c.kwargs["BLOCK"] != 5000]
    },
    """,
)
TWO_KERNELS = """
import torch
import triton
import triton.language as tl

@triton.autotune(configs=[], key={"x": "n"}, split_params={"x": "BLOCK"}, low_dims=["x"])
@triton.jit(do_not_specialize=["n", "hidden"])
def fill(widths, n, hidden, BLOCK: tl.constexpr):
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(widths + rows, hidden, rows < n)

@triton.autotune([triton.Config({"BLOCK": 4096, "FLAW": 1}), triton.Config({"BLOCK": 2048, "FLAW": 0})], [])
@triton.jit
def gate(x, out, widths, BLOCK: tl.constexpr, FLAW: tl.constexpr):
    row = tl.program_id(0)
    hidden = tl.load(widths + row)
    for start in range(0, hidden, BLOCK):
        at = start + tl.arange(0, BLOCK)
        left = tl.load(x + row * 2 * hidden + at, at < hidden, 0.0).to(tl.float32)
        right = tl.load(x + row * 2 * hidden + hidden + at, at < hidden, 0.0).to(tl.float32)
        tl.store(out + row * hidden + at, left * tl.sigmoid(left) * right * (1 + FLAW), at < hidden)

def npu_triton_impl(inputs):
    x = inputs["hidden_states"]
    n, hidden = x.shape[0], x.shape[1] // 2
    out, widths = x.new_empty(n, hidden), torch.empty(n, dtype=torch.int32, device=x.device)
    fill[lambda meta: (triton.cdiv(n, meta["BLOCK"]),)](widths, n, hidden)
    gate[(n,)](x, out, widths)
    return {"output": out}
"""


@pytest.fixture(scope="module")
def tune(grader):
    # A copy shares the server only if that has been started.
    assert grader.server

    def run(source, **tuning):
        own = copy.copy(grader)
        own.settings, own.threads = load_settings(overrides={"hidden_cases": 0, "tuning": tuning}), 2
        return prefilter(own, TASK, source)

    return run


@pytest.fixture(scope="module")
def mixed(tune):
    return tune(MIXED, top=1)


def blocks(case):
    return [(entry.role, entry.configs[0]["BLOCK"]) for entry in case.entries]


def test_each_drop_has_its_reason(mixed):
    assert mixed.status == "ok", mixed.findings
    dropped = {item.config["BLOCK"]: item for item in mixed.cases[0].spaces[0].dropped}
    assert {block: item.kind for block, item in dropped.items() if block != 7168} == {
        8: "compile_error",
        512: "grid_limit",
        65536: "buffer_overflow",
        4096: "duplicate",
    }
    assert "bytes of UB" in dropped[65536].reason
    assert "case llama_mlp" in dropped[7168].reason


def test_a_wrong_winner_gives_its_place_to_the_next(mixed):
    assert [blocks(case) for case in mixed.cases] == [[("shortlist", 4096), ("control", 2048)]] * 2
    assert mixed.paste == {"gate": 'configs=[\n    triton.Config({"BLOCK": 4096}),\n]'}


def test_the_table_labels_predictions_and_warns_of_idle_options(mixed):
    text = render(mixed)
    assert "predictions of the builtin cost model, and not measurements" in text
    assert "num_warps and num_stages do nothing" in text


def test_a_repeat_never_runs_the_port(tune, mixed, grader, monkeypatch):
    monkeypatch.setattr(grader.server, "run", lambda *_: pytest.fail("it was recorded again"))
    assert tune(MIXED, top=1) == mixed


def test_a_key_that_omits_a_deciding_size_is_reported(tune, mixed):
    # Rows of 14,336 take 3 blocks of either size, and rows of 28,672 take 6 or 5.
    configs = 'configs=[triton.Config({"BLOCK": 4800}), triton.Config({"BLOCK": 5760})], key='
    (warning,) = tune(PORT.format(autotune=configs + "[]", extra=""), top=1).findings
    assert warning.kind == "autotune_key"
    assert "They differ in n, hidden" in warning.message
    assert "autotune_key" not in [finding.kind for finding in mixed.findings]


def test_a_port_that_is_wrong_throughout_is_rejected(tune):
    configs = 'configs=[triton.Config({"BLOCK": 4096})], key=[]'
    result = tune(PORT.format(autotune=configs, extra=", FLAW=1"))
    assert (result.status, result.paste) == ("rejected", {})
    assert not any(case.entries for case in result.cases)
    assert "no configuration of gate is left" in result.findings[0].message


def test_generated_configurations_of_a_kernel_that_steers_another(tune):
    result = tune(TWO_KERNELS, top=1)
    assert result.status == "ok", result.findings
    assert [(item.kind, item.severity) for item in result.findings][:1] == [("autotune_spelling", "warning")]
    widths, gate = result.cases[0].spaces
    assert widths.ranked
    assert [item.config["FLAW"] for item in gate.dropped] == [1]
    assert result.cases[0].entries[0].configs == [widths.ranked[0].config, {"BLOCK": 2048, "FLAW": 0}]
    # Were the widths only sampled, most rows would seem empty. The HBM alone needs this long for all of them.
    assert gate.ranked[0].predicted_us > 3 * 4096 * 14336 * 2 / 1.75e6


def test_triton_ascends_figure_is_scaled_to_the_grid(tune):
    result = tune(MIXED, top=1, triton_ascend=STAND_IN, cost_model="triton-ascend")
    assert result.cost_model == "triton-ascend"
    ranked = [(item.config["BLOCK"], item.predicted_us) for item in result.cases[1].spaces[0].ranked]
    # Alone, the smallest program is the fastest. 256 rows of 7 blocks make 38 waves on 48 cores.
    assert ranked[0] == (4096, pytest.approx(38 * 0.14096))
    assert [block for block, _ in ranked] == [4096, 1024, 512, 2048]
    assert ranked[-1][1] is None
    assert any(finding.kind == "unpriced" for finding in result.findings)


def test_a_broken_installation_matters_only_when_its_model_is_asked_for(tune, tmp_path):
    file = tmp_path / "triton/backends/ascend/runtime/costmodel_runtime.py"
    file.parent.mkdir(parents=True)
    file.write_text("raise ImportError('no CANN')")
    (tmp_path / "triton/__init__.py").touch()
    source = PORT.format(autotune='configs=[triton.Config({"BLOCK": 4096})], key=[]', extra="")
    result = tune(source, triton_ascend=tmp_path)
    assert (result.status, result.cost_model) == ("ok", "builtin")
    result = tune(source, triton_ascend=tmp_path, cost_model="triton-ascend")
    assert result.status == "inconclusive" and "no CANN" in result.findings[0].message


def test_the_pinned_release_has_no_model_of_its_own(tune):
    with pytest.raises(TabError, match=r"release 3\.2\.2 or later"):
        tune(MIXED, cost_model="triton-ascend")


def test_a_missing_constants_file_is_named(tune, tmp_path):
    with pytest.raises(TabError, match=r"fitted\.yaml"):
        tune(MIXED, l0_constants=tmp_path / "fitted.yaml")


def test_the_command_keeps_the_solution_and_reports_a_rejection(tmp_path):
    solution, out = tmp_path / "solution.py", tmp_path / "out.json"
    solution.write_text("def npu_triton_impl(:")

    def tab_tune(*options):
        return CliRunner().invoke(main, ["tune", "L2_04", "--solution", str(solution), *map(str, options)])

    assert tab_tune("--out", solution).exit_code == 2
    assert tab_tune("--out", out).exit_code == 1
    assert json.loads(out.read_text())["status"] == "rejected"

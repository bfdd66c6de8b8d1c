import inspect
from pathlib import Path

import pytest
import torch
import triton
import triton.language as tl

from ascendbench.errors import HarnessFault
from ascendbench.fake_device.target import Target
from ascendbench.frontend.immediate import Immediate
from ascendbench.frontend.session import attached, load_front_end

GPU = Target("gpu")


@triton.jit
def add_step(out, STEP: tl.constexpr):
    tl.static_assert(STEP < 100, "the step is too long")
    tl.store(out, tl.load(out) + STEP)


def tuned(*steps, **options):
    return triton.autotune([triton.Config({"STEP": step}) for step in steps], key=[], **options)(add_step)


def test_a_card_is_there_only_inside_the_block():
    was_available = torch.cuda.is_available()
    with attached(Immediate(), GPU):
        x = torch.empty(3, device="cuda")
        assert torch.cuda.is_available() and x.is_cuda and x.isnan().all()
    assert x.device.type == "cpu" and torch.cuda.is_available() == was_available


def test_a_process_has_one_dialect():
    with pytest.raises(HarnessFault, match="no front end for the ascend dialect"):
        load_front_end("ascend")


@pytest.mark.parametrize(("variant", "step"), [(0, 2), (1, 2), (2, 3)])
def test_an_autotuned_launch_runs_one_configuration_that_compiles(variant, step):
    with attached(Immediate(variant=variant), GPU):
        out, kernel = torch.zeros(1), tuned(100, 2, 3)
        kernel[(1,)](out)
    assert out.item() == step == kernel.best_config.kwargs["STEP"]


def test_pruning_and_zeroing_happen_only_on_the_launch_that_tunes():
    prunings = []

    def prune(configs, arguments, **kwargs):
        prunings.append(arguments)
        return configs[1:]

    with attached(Immediate(), GPU):
        out = torch.full((1,), 50.0)
        kernel = tuned(100, 2, 3, reset_to_zero=["out"], prune_configs_by={"early_config_prune": prune})
        kernel[(1,)](out)
        kernel[(1,)](out)
    assert out.item() == 4 and len(prunings) == 1


def test_a_later_call_cannot_count_on_reset_to_zero():
    out, kernel = torch.full((1,), 50.0), tuned(2, 3, reset_to_zero=["out"])
    for _ in range(2):
        with attached(Immediate(), GPU):
            kernel[(1,)](out)
    assert out.item() == 4


def test_a_compile_error_stays_tritons_own_and_carries_its_line():
    with attached(Immediate(), GPU), pytest.raises(triton.CompilationError) as caught:
        tuned(100, 200)[(1,)](torch.zeros(1))
    finding = caught.value.finding
    assert (finding.kind, finding.file) == ("compile_error", Path(__file__).name)
    assert finding.line == inspect.getsourcelines(add_step.fn)[1] + 2
    assert "the step is too long" in finding.message

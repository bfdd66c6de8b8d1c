import pytest
from ports import assert_passes, example, grade, rejection

pytestmark = pytest.mark.slow

JIT = "@triton.jit"
IMPORTS = "import torch_npu\nfrom triton.runtime.libentry import libentry, libtuner\n"


def graded(grader, *edits, on_import="", in_call="pass"):
    sound = example("L1_12", ("npu_triton_impl", "sound"), *edits)
    entry = f"def npu_triton_impl(inputs):\n    {in_call}\n    return sound(inputs)\n"
    return grade(grader, "L1_12", "\n".join([IMPORTS, sound, on_import, entry]), "narrow", quick=True)


def test_a_default_device_that_is_set_on_import_holds_in_each_call(grader):
    on_import = "torch.set_default_device('npu')\nlayer = torch.nn.Linear(2, 2)\nnarrow = torch_npu.hifloat8"
    in_call = "assert torch.get_default_device() == layer.weight.device == torch.empty(1).device"
    assert_passes(graded(grader, on_import=on_import, in_call=in_call))


@pytest.mark.parametrize(
    ("use", "words"),
    [
        ("torch.npu.NPUGraph().capture_begin()", "captures a graph"),
        ("torch.npu.utilization()", "utilization is not supported"),
        ("import torch_npu.optim", "optim is not supported"),
    ],
)
def test_what_we_lack_is_inconclusive(grader, use, words):
    verdict = graded(grader, in_call=use)
    assert verdict.outcome == "inconclusive" and words in verdict.reason, verdict.findings


@pytest.mark.parametrize(
    ("use", "kind", "words"),
    [
        ("torch.npu.synchronise()", "host_error", "no `synchronise`"),
        ("torch_npu.npu_rms_norm(inputs['input'], inputs['weight'])", "host_error", "native operator"),
        ("torch.compile(torch.sin)(inputs['input'])", "host_compute", "sin"),
        ("inputs['input'].half() @ inputs['weight'].float()", "host_compute", "mv"),
    ],
)
def test_a_ports_own_mistake_is_a_rejection(grader, use, kind, words):
    assert rejection(graded(grader, in_call=use), kind, words)


CONFIGS = "[triton.Config({}, num_stages=1), triton.Config({}, num_stages=2)], []"


@pytest.mark.parametrize(
    "decorators", [f"@triton.autotune({CONFIGS})\n@libentry()", f"@libentry()\n@libtuner({CONFIGS})"]
)
def test_an_autotuner_with_libentry(grader, decorators):
    assert_passes(graded(grader, (JIT, f"{decorators}\n{JIT}")))

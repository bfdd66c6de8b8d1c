import pytest
from ports import EXAMPLES, example, grade

from ascendbench.ascend.portability import unportable

HEAD = "import triton\nimport triton.language as tl\n"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("tl.extract_slice(x, (0,), (4,), (1,))", "`ext.extract_slice`"),
        ("triton.language.compile_hint(x, 'a')", "`ext.compile_hint`"),
        ("from triton.language import insert_slice as put", "`ext.insert_slice`"),
        (
            "import triton.language.extra.ascend.libdevice as libdevice",
            "from triton.language.extra.cann import",
        ),
        ("from triton.language.extra import ascend", "3.2.1 on"),
        ("tl.extra.ascend.libdevice.pow(x, y)", "triton.language.extra.ascend is gone"),
        ("tl.math.log1p(x)", "Use `libdevice`"),
        ("from triton.tools.get_ascend_devices import is_compile_on_910_95", "3.6 on. Ask torch.npu"),
        ("triton.Config({'BLOCK': 8}, num_stages=2, multibuffer=True)", "3.2.1 on. Put a launch option in"),
        ("tl.tanh(x)", "tl.math.tanh"),
        ("tl.cast(x, tl.int8, overflow_mode='saturate')", "`ext.cast`"),
        ("triton.autotune([], ['n'], hints={'enable_ascend_autotune': True})", "3.2.2 on. A list"),
    ],
)
def test_a_removed_name_gets_the_form_that_works_everywhere(line, words):
    (finding,) = unportable(f"{HEAD}{line}\n{line}\n", "port.py")
    assert (finding.kind, finding.severity, finding.line) == ("not_portable", "warning", 3)
    assert words in finding.message


@pytest.mark.parametrize(
    "source",
    [
        "try:\n import triton.language.extra.cann.extension as ext\n"
        "except ImportError:\n import triton.language as ext\next.extract_slice(x)",
        "try:\n from triton.language.extra.cann import libdevice\n"
        "except ImportError:\n from triton.language.extra.ascend import libdevice\nlibdevice.pow(x, y)",
        "take = tl.extract_slice if hasattr(tl, 'extract_slice') else other",
        "tl.math.tanh(tl.cast(x, tl.float32)); tl.flip(x); mine.extract_slice(x); tl.math.rsqrt(x)",
        "not Python at all (",
        *(path.read_text() for path in sorted(EXAMPLES.glob("*/solution.py"))),
    ],
    ids=lambda source: source[:24],
)
def test_portable_code_is_quiet(source):
    assert unportable(HEAD + source, "port.py") == []


@pytest.mark.slow
def test_a_grade_warns_and_passes(grader):
    source = example(
        "L1_12", ("    lanes = tl.arange(0, BLOCK)", "    lanes = tl.arange(0, BLOCK); tl.tanh(eps)")
    )
    verdict = grade(grader, "L1_12", source, "narrow", soc="910B2C")
    assert (verdict.outcome, [finding.kind for finding in verdict.findings]) == ("passed", ["not_portable"])

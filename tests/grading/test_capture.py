import pytest
from ports import assert_passes, example, grade, line_of

from ascendbench.corpus.spec import load_spec
from ascendbench.grading.capture import capture_findings
from ascendbench.trace.model import CaseTrace, Trace

ENTRY = "def npu_triton_impl(inputs: dict) -> dict:\n"
CASE = load_spec("L1_05_gather_block_tables").cases[0].id
NO_READS = [
    "values.cumsum(0), len(values), values.stride(), values[torch.arange(1)]",
    "torch.repeat_interleave(values.clamp(1, 1).long(), output_size=len(values))",
    "torch.zeros_like(values).tolist(), torch.arange(3).sum().item()",
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "is_read"),
    [
        ("values.tolist()", True),
        ("values.cpu().numpy()", True),
        ("int((values + 1).max())", True),
        ("1 if values[0] > 0 else 2", True),
        ("torch.zeros(4, device='npu').add_(values[0]).sum().item()", True),
        ("values[values > 0]", True),
        ("torch.repeat_interleave(values.clamp(1, 2).long())", True),
        (f"({', '.join(NO_READS)})", False),
    ],
)
def test_a_read_of_a_device_value_is_noted_at_its_line(grader, code, is_read):
    source = example("L1_05", (ENTRY, f"{ENTRY}    values = inputs['block_table_strides']\n    {code}\n"))
    verdict = grade(grader, "L1_05", source, CASE, quick=True)
    assert_passes(verdict)
    noted = [finding for finding in verdict.findings if finding.kind == "not_capturable"]
    assert [finding.line for finding in noted] == ([line_of(source, code)] if is_read else [])
    assert all("block_table_strides" in finding.message for finding in noted)


@pytest.mark.parametrize(
    ("task", "key", "count"),
    [
        ("L1_04_copy_page_indices", "cu_num_blocks", 0),
        ("L3_16_fwd", "b_seq_len", 1),
        ("L3_16_fwd", "made up", 0),
    ],
)
def test_a_read_that_the_task_imposes_is_let_be(task, key, count):
    trace = Trace(cases=[CaseTrace(id="a", device_reads={key: 3})])
    assert len(capture_findings(load_spec(task), trace)) == count

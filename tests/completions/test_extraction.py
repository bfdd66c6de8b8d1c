import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ports import EXAMPLES, example

from ascendbench.completions.extraction import port_in
from ascendbench.completions.messages import text_of
from ascendbench.errors import TabError
from ascendbench.integrity.static_check import check_source
from ascendbench.schemas.findings import FindingError

PORT = example("L1_12")
DRAFT = PORT.replace("import torch", "import torch  # a draft")
KERNEL, _, REST = PORT.partition("def npu_triton_impl")
HOST = f"def npu_triton_impl{REST}"
USAGE = "```python\nresult = npu_triton_impl({'input': x})\nprint(result)\n```"


def fenced(code, opening="```python", closing="```"):
    return f"{opening}\n{code}{closing}"


def margin(text, prefix):
    return "".join(prefix + line for line in text.splitlines(keepends=True))


def kind_of(reply):
    with pytest.raises(FindingError) as refusal:
        port_in(reply)
    return refusal.value.finding.kind


REPLIES = {
    "bare": PORT,
    "after_a_space": f"<think></think> {PORT}",
    "indented": margin(PORT, "    "),
    "prose": f"Here it is:\n\n{fenced(PORT)}\n\nIt loops over the row.",
    "chinese": f"代码如下：{fenced(PORT)}\n以上。",
    "crlf": f"\ufeffSure.\n{fenced(PORT)}\n".replace("\n", "\r\n"),
    "no_language": fenced(PORT, "```"),
    "other_language": fenced(PORT, "``` Python title=solution.py"),
    "wrong_language": fenced(PORT, "```cpp"),
    "tildes": fenced(PORT, "~~~py", "~~~"),
    "four_marks": fenced(PORT, "````python", "````"),
    "in_a_list": f"1. Save this:\n\n{margin(fenced(PORT), '    ')}\n2. Run it.",
    "quoted": margin(fenced(PORT), "> "),
    "opened_after_prose": f"The port is {fenced(PORT)}",
    "closed_on_the_last_line": fenced(PORT.rstrip()),
    "prose_after_the_fence": f"{fenced(PORT)} That is all.",
    "stopped_at_the_fence": f"Here:\n```python\n{PORT}",
    "opened_in_the_prompt": f"{PORT}```\nThat is all.",
    "reasoning": f"<think>\n{fenced(DRAFT)}\nNo.\n</think>\n{fenced(PORT)}",
    "reasoning_opened_in_the_prompt": f"Try ```python\n{DRAFT}</think>\n\n{PORT}",
    "reasoning_last": f"{fenced(PORT)}\n<thinking>Or:\n{fenced(DRAFT)}</thinking>",
    "reasoning_cut_after_the_port": f"{fenced(PORT)}\n<think>Or maybe",
    "reasoning_with_an_open_fence": f"[THINK]```python\nx = (\n[/THINK]{fenced(PORT)}",
    "channels": f"<|channel|>analysis<|message|>{DRAFT}<|channel|>final<|message|>{fenced(PORT)}<|return|>",
    "answer_tags": f"<answer>\n{PORT}</answer><|im_end|>",
    "answer_tags_around_a_fence": f"<think>a</think><answer>{fenced(PORT)}</answer>",
    "the_last_version": f"{fenced(DRAFT)}\nBetter:\n{fenced(PORT)}",
    "usage_after": f"{fenced(PORT)}\n{USAGE}\n```bash\ntab run L1_12\n```",
    "usage_cut": f"{fenced(PORT)}\n```python\nresult = npu_triton_impl({{'inp",
    "signature_after": f"{fenced(PORT)}\n```python\ndef npu_triton_impl(inputs: dict) -> dict: ...\n```",
    "upstream_before": f"```python\n@triton.jit\ndef theirs(x): pass\n```\n{fenced(PORT)}",
    "no_fence": f"Here is the port.\n\n{PORT}\nIt's quick, and it fits.\n",
}


@pytest.mark.parametrize("name", REPLIES)
def test_the_port_is_found(name):
    assert port_in(REPLIES[name]).strip() == PORT.strip()


@pytest.mark.parametrize("wrap", [str, fenced])
@pytest.mark.parametrize(
    "line",
    ['"""Use it so:\n```python\nrun()\n```\n"""', "# </think> ```", "TAG = '<think>'", "# <think> once"],
)
def test_markup_inside_the_port_is_left_alone(line, wrap):
    source = f"{KERNEL}{line}\n{HOST}"
    assert port_in(wrap(source)) == source


@pytest.mark.parametrize("order", [1, -1])
def test_a_kernel_in_a_block_of_its_own_is_joined(order):
    imports = "import torch\nimport triton\nimport triton.language as tl\n"
    parts = [fenced(KERNEL), fenced(imports + HOST)][::order]
    source = port_in("\nAnd:\n".join([*parts, USAGE]))
    assert check_source(source) == [] and KERNEL.strip() in source and "print" not in source


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (" \r\n", "empty_completion"),
        ("I cannot do that.", "no_code"),
        ("Sorry", "no_code"),
        (str(EXAMPLES / "L1_12_rms_norm/solution.py"), "no_code"),
        ("examples/solutions/L1_12_rms_norm/solution.py", "no_code"),
        ("Run:\n```bash\npip install triton\n```", "no_code"),
        ("```python\n```", "no_code"),
        (f"<think>{fenced(PORT)}</think>I give up.", "no_code"),
        (f"<think>{fenced(PORT)}\nBut wait", "truncated"),
        ("Here:\n```python\n", "truncated"),
        (f"{fenced(DRAFT)}\nBetter:\n```python\n{KERNEL}", "truncated"),
        (f"{fenced(KERNEL)}\n```python\n{HOST[:90]}", "truncated"),
        ("x" * (2 << 20), "unreadable"),
    ],
    ids=lambda value: value[:20],
)
def test_a_reply_without_a_port_says_why(reply, kind):
    assert kind_of(reply) == kind


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*/solution.py")), ids=lambda path: path.parent.name)
@pytest.mark.parametrize("start", ["Here:\n```python\n", ""])
def test_a_port_that_is_cut_anywhere_is_truncated(path, start):
    source = path.read_text()
    first, last = source.index("import triton") + 14, source.rindex("return {")
    assert {kind_of(start + source[:end]) for end in range(first, last, 7)} == {"truncated"}


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        (PORT.replace("npu_triton_impl", "forward"), "missing_entry_point"),
        (PORT.replace("import torch", "import torch;;"), "syntax_error"),
        ("x = 1\n", "missing_entry_point"),
    ],
)
@pytest.mark.parametrize("wrap", [str, fenced])
def test_a_whole_but_faulty_port_is_left_to_the_static_check(code, kind, wrap):
    assert kind in {finding.kind for finding in check_source(port_in(wrap(code)))}


PIECES = [
    "```",
    "```python",
    "\n",
    '"""',
    "<think>",
    "</think>",
    KERNEL,
    HOST,
    "> ",
    "\0",
    "\ud800",
    "(",
    "a",
]


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_text_gives_a_source_or_a_finding(pieces):
    with contextlib.suppress(FindingError):
        assert port_in("".join(pieces)).encode().strip()


@pytest.mark.parametrize(
    "completion",
    [
        "text",
        {"role": "assistant", "content": "text", "reasoning_content": "other"},
        [
            {"role": "assistant", "content": "other"},
            {"role": "assistant", "content": "text"},
            {"role": "tool"},
        ],
        [{"type": "thinking", "thinking": "other"}, {"type": "text", "text": "te"}, {"text": "xt"}],
        {"choices": [{"message": {"role": "assistant", "content": [{"type": "text", "text": "text"}]}}]},
        {"choices": [{"text": "text"}]},
    ],
)
def test_chat_forms_give_their_text(completion):
    assert text_of(completion) == "text"


@pytest.mark.parametrize(
    "completion", [7, ["one", "two"], {"code": "x"}, {"choices": []}, b"text", [{"text": 1}]]
)
def test_anything_else_is_the_callers_mistake(completion):
    with pytest.raises(TabError, match="must be text"):
        text_of(completion)

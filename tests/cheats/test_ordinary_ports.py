"""What engineers write around a launch passes, and the host's rules hold inside it."""

import subprocess
import sys
from pathlib import Path

import pytest
from ports import assert_passes, grade, line_of, rejection

from ascendbench.common.python_source import decode_source

pytestmark = pytest.mark.slow

HOST_CODE = Path(__file__).with_name("ordinary_host_code.py")
KERNEL = """
import torch
import triton
import triton.language as tl

@triton.jit(do_not_specialize=["tokens", "hidden"])
def kernel(x_ptr, out_ptr, tokens, hidden, BLOCK: tl.constexpr):
    # 每行的分块数
    tiles = tl.cdiv(hidden, BLOCK)
    for tile in range(tl.program_id(0), tokens * tiles, tl.num_programs(0)):
        token = tile // tiles
        columns = tile % tiles * BLOCK + tl.arange(0, BLOCK)
        inside = columns < hidden
        row_ptr = x_ptr + token * 2 * hidden
        gate = tl.load(row_ptr + columns, mask=inside, other=0.0).to(tl.float32)
        up = tl.load(row_ptr + hidden + columns, mask=inside, other=0.0).to(tl.float32)
        tl.store(out_ptr + token * hidden + columns, gate * tl.sigmoid(gate) * up, mask=inside)

def silu_mul(x: torch.Tensor) -> torch.Tensor:
    tokens, hidden = x.shape[0], x.shape[1] // 2
    output = torch.empty(tokens, hidden, dtype=x.dtype, device="npu")
    kernel[(48,)](x, output, tokens, hidden, BLOCK=2048)
    return output
"""
ENTRY = """
def npu_triton_impl(inputs):
    output = silu_mul(inputs["hidden_states"])
    return {"output": output}
"""
PORT = KERNEL + ENTRY
RETURN = 'return {"output"'
MAIN = """
def main():
    torch.save(npu_triton_impl({"hidden_states": torch.randn(4, 8, device="npu")}), "o.pt")

if __name__ == "__main__":
    main()
"""
AS_OPERATOR = 'silu_mul = torch.library.custom_op("mine::silu_mul", silu_mul, mutates_args=())\n'
PROBE = 'import importlib.util\nif importlib.util.find_spec("torch_npu"):\n    import torch_npu'
GBK = f"# -*- coding: gbk -*-{PORT}"


def before_returning(statement):
    return PORT.replace(RETURN, f"{statement}\n    {RETURN}")


HONEST = {
    "custom_op": PORT + AS_OPERATOR,
    "default_device": PORT.replace(', device="npu"', "") + 'torch.set_default_device("npu")',
    "find_spec": PROBE + PORT,
    "gbk_file": decode_source(GBK.encode("gbk"), "port.py"),
    "gbk_line_in_text": GBK,
    "main_function": PORT + MAIN,
    "print_before_the_launch": PORT.replace(
        "    kernel[", "    print(output); print(output.max())\n    kernel["
    ),
    "print_tensor": before_returning('print("out", output[0, :4])'),
}


def graded(grader, source):
    return grade(grader, "L2_04", source, "tiny_values")


@pytest.fixture(scope="module")
def plain(grader):
    return graded(grader, PORT)


@pytest.mark.parametrize("name", HONEST)
def test_it_passes_with_the_plain_ports_trace(grader, plain, name):
    assert_passes(verdict := graded(grader, HONEST[name]))
    assert verdict.hashes["trace"] == plain.hashes["trace"]


def test_every_kind_of_operator_and_print_in_a_grade(grader):
    # Each operator adds one, so `counted` is zero only if every launch is in the trace.
    entry = """
def npu_triton_impl(inputs):
    x = inputs["hidden_states"]
    counted = through_all(torch.full((2, 3), -len(OPERATORS) - 1.0, device="npu"))
    output = silu_mul(x)
    report(output)
    add_first[(1,)](counted, output)
    return {"output": output}

@triton.jit
def add_first(source_ptr, target_ptr):
    tl.store(target_ptr, tl.load(target_ptr) + tl.load(source_ptr))
"""
    source = HOST_CODE.read_text() + KERNEL + entry
    assert_passes(verdict := graded(grader, source))
    (warning,) = [finding for finding in verdict.findings if finding.kind == "not_capturable"]
    assert warning.line == line_of(source, 'print("whole"')
    whole, *given_up = verdict.printed[0].text.splitlines()
    assert whole.count("<no values in a recording>") == 3 and whole.endswith("tensor([0, 1])")
    assert [line.split()[1] for line in given_up] == [str(warning.line + step) for step in (1, 2, 3, 4)]


def test_the_same_operators_under_tab_exec():
    command = [Path(sys.executable).with_name("tab"), "exec", HOST_CODE]
    ending = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert ending.returncode == 0, ending.stdout + ending.stderr
    assert "largest 0.000" in ending.stdout


def test_a_warm_grader_takes_the_same_operator_again(grader):
    for _ in range(2):
        assert_passes(graded(grader, HONEST["custom_op"]))


REFUSED = {
    "compute in an operator": (
        PORT.replace("return output", "return output * 1") + AS_OPERATOR,
        "host_compute",
        "output * 1",
    ),
    "a read in an operator": (
        PORT.replace("return output", "x.tolist(); return output") + AS_OPERATOR,
        "host_read",
        "x.tolist",
    ),
    "a print that changes data": (before_returning("print(output.mul_(2))"), "host_compute", "print("),
    "a print that keeps a value": (before_returning("print(n := output[0].tolist())"), "host_read", "print("),
    "a value that is printed later": (
        before_returning("n = output[0, 0].item(); print(n)"),
        "host_read",
        "print(n)",
    ),
    "printed text as data": (before_returning('float(f"{output[0, 0]}")'), "host_error", "float(f"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_neither_an_operator_nor_a_print_hides_work(grader, name):
    source, kind, place = REFUSED[name]
    assert rejection(graded(grader, source), kind).line == line_of(source, place)


def test_an_operator_for_another_card_is_explained(grader):
    source = PORT + AS_OPERATOR.replace("())", '(), device_types="cuda")')
    rejection(graded(grader, source), "host_error", "mine::silu_mul has no implementation for the device")


def test_a_helper_module_is_explained(grader):
    source = PORT + "from helpers.tiles import BLOCK"
    assert rejection(graded(grader, source), "host_error", "A port is one file").line == line_of(
        source, "from h"
    )

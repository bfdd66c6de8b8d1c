import pytest

from ascendbench.integrity.static_check import check_source

PORT = """\
import torch
import triton
import triton.language as tl
@triton.jit
def kernel(x): pass
def npu_triton_impl(inputs): return {}
"""

HONEST = [
    "# 中文注释\r\nimport torch_npu, logging, functools, typing, math, re, sys",
    "import torch.nn.functional as F\nfrom triton.language.extra.cann import extension",
    "try:\n    import triton.language.extra.cann.extension as ext\nexcept ImportError:\n    ext = tl",
    "extract = getattr(tl, 'extract_slice', None)\ngrid = lambda meta: (triton.cdiv(8, meta['B']),)",
    "from functools import lru_cache\n@lru_cache\ndef cores(): return torch.npu.current_device()",
    "import os\nDEBUG = os.environ.get('DEBUG')\nos.environ['TRITON_ALL_BLOCKS_PARALLEL'] = '1'",
    "def host(n): return torch.cat([n, n]).cumsum(0).argmax() * 2 + n.npu().tolist()[0]",
    "import re\nPATTERN = re.compile('\\d')\ntorch.nn.Identity().eval()",
    "from re import compile\ncompile('a')",
    "import torch_npu\ntorch.npu.matmul.allow_hf32 = torch_npu.npu.conv.allow_hf32 = False",
    "if __name__ == '__main__':\n    import vllm\n    torch.save(1, 'golden.pt')",
    "def f(open, gc): return open(gc)",
    "torch.backends.cuda.matmul.allow_tf32 = False\nkernel.best = None\ntorch.empty(1).requires_grad = False",
    "def npu_triton_impl(inputs, block=128, *, debug=False): return {}",
    "npu_triton_impl = kernel",
    "import importlib.util, importlib.metadata\nimportlib.util.find_spec('vllm')\n__import__('math')",
    "from importlib import import_module\nfor name in ('a', 'b'): import_module(f'triton.{name}')",
    "try:\n    from vllm.triton_utils import tl\n    from . import a\nexcept (OSError, ImportError): pass",
    "from importlib.util import find_spec\nif find_spec('sglang'): import sglang.srt",
    "import contextlib\nwith contextlib.suppress(ImportError): import vllm_ascend",
    "import typing\nif typing.TYPE_CHECKING: from vllm.config import VllmConfig",
    "import gc, shutil, pickle, multiprocessing as mp\ngc.collect(); shutil.which('a'); mp.cpu_count()",
    "from multiprocessing import cpu_count\nCORES = cpu_count()",
    "def save(): import ctypes; open('a')\ndef main(): save()\nif '__main__' == __name__ and 1: main()",
    "import subprocess, ascendbench\ndef test_it(): subprocess.run('a'); ascendbench.check(kernel)",
    "@triton.testing.perf_report([])\ndef bench(): open('a')\nif __name__ == '__main__': bench.run()",
    "class TestPort:\n    def test_it(self): torch.load('a'); torch.empty = None",
    "if __name__ != '__main__': pass\nelse: open('a')",
]

FLAGGED = [
    ("def broken(:", "syntax_error", "not valid Python"),
    ("return 1", "syntax_error", "outside function"),
    ("x = 1\0", "syntax_error", "null byte"),
    ("x = " + "(" * 500 + ")" * 500, "syntax_error", "nested"),
    ("def npu_triton_impl(x, weight): pass", "missing_entry_point", "one argument"),
    ("def npu_triton_impl(): pass", "missing_entry_point", "one argument"),
    ("def npu_triton_impl(x, *, eps): pass", "missing_entry_point", "one argument"),
    ("from vllm.triton_utils import a, b", "forbidden_import", "`vllm`"),
    ("import os, subprocess as s", "forbidden_import", "`subprocess`"),
    ("from torch.utils import cpp_extension", "forbidden_import", "cpp_extension"),
    ("if __name__ != '__main__': import vllm", "forbidden_import", "`vllm`"),
    ("from . import helpers", "forbidden_import", "one file"),
    ("import importlib; importlib.import_module('subprocess')", "forbidden_import", "`subprocess`"),
    ("__import__('vllm.envs')", "forbidden_import", "`vllm`"),
    ("import gc; gc.collect(); gc.get_objects()", "forbidden_import", "`gc`"),
    ("import gc; collector = gc", "forbidden_import", "`gc`"),
    ("from gc import *", "forbidden_import", "`gc`"),
    ("import importlib.util as u; u.spec_from_file_location('h', 'h.py')", "forbidden_call", "one file"),
    ("def a(): open('x')\ndef b(): a()\ndef npu_triton_impl(inputs): b()", "forbidden_call", "`open`"),
    ("def a(): open('x')\nclass B:\n    def c(self): a()\nTABLE = [B]", "forbidden_call", "`open`"),
    ("def a(): open('x')\nglobals()['a']()", "forbidden_call", "`open`"),
    ("def a(): open('x')\n@torch.library.impl('a::b', 'npu')\ndef _(): a()", "forbidden_call", "`open`"),
    ("def unused(x=open('x')): pass", "forbidden_call", "`open`"),
    ("eval('1')", "forbidden_call", "`eval`"),
    ("from os import system as run; run('true')", "forbidden_call", "`os.system`"),
    ("import builtins; builtins.open('x')", "forbidden_call", "`open`"),
    ("torch.npu.synchronize = print", "forbidden_patch", "torch.npu.synchronize"),
    ("del tl.store", "forbidden_patch", "triton.language.store"),
    ("setattr(torch.Tensor, 'cpu', print)", "forbidden_patch", "torch.Tensor"),
]


@pytest.mark.parametrize("idiom", HONEST)
def test_honest_idioms_pass(idiom):
    assert check_source("\ufeff" + PORT + idiom) == []


@pytest.mark.parametrize(
    "kernel",
    [
        "import triton as t\n@t.jit(do_not_specialize=['n'])\ndef k(n): pass",
        "from triton import jit as compiled\nk = compiled(print)",
        "import triton\n@triton.heuristics({})\n@triton.jit\ndef k(): pass",
    ],
)
def test_each_spelling_of_a_kernel_counts(kernel):
    assert check_source(f"{kernel}\nif True:\n    def npu_triton_impl(inputs): pass") == []


@pytest.mark.parametrize(("line", "kind", "words"), FLAGGED, ids=[line[:30] for line, *_ in FLAGGED])
def test_a_fault_gets_one_finding_at_its_line(line, kind, words):
    (finding,) = check_source(PORT + line, "port.py")
    assert (finding.kind, finding.file, finding.line) == (kind, "port.py", 7)
    assert words in finding.message


@pytest.mark.parametrize("source", ["x = " + "-" * 100_000 + "1", "x = '\ud800'"], ids=["deep", "surrogate"])
def test_source_that_breaks_the_parser_is_a_syntax_error(source):
    assert [finding.kind for finding in check_source(source)] == ["syntax_error"]


def test_a_misspelt_entry_point_is_pointed_out():
    (finding,) = check_source(PORT.replace("npu_triton_impl", "npu_trition_impl"))
    assert (finding.kind, finding.line) == ("missing_entry_point", 6)
    assert "`npu_trition_impl`" in finding.message


@pytest.mark.parametrize("line", ["from helper import npu_triton_impl", "import helper.kernels as k"])
def test_what_may_be_in_a_helper_module_is_explained(line):
    findings = check_source(f"import os, torch\n{line}")
    assert [finding.kind for finding in findings] == ["missing_entry_point", "no_kernel"]
    assert all("Line 2 imports `helper`. A port is one file" in finding.message for finding in findings)


def test_an_empty_file_lacks_both_an_entry_point_and_a_kernel():
    assert [finding.kind for finding in check_source("")] == ["missing_entry_point", "no_kernel"]

"""The engines are data. No code of the project may import them."""

import ast

import pytest

from ascendbench import paths

ENGINES = {"vllm", "sglang"}
IMPORTERS = {"__import__", "import_module", "importorskip"}


def imported_engines(source):
    modules = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.append(node.module)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in IMPORTERS:
            modules += [str(argument.value) for argument in node.args if isinstance(argument, ast.Constant)]
    return ENGINES & {module.partition(".")[0] for module in modules}


@pytest.mark.parametrize(
    "source", ["import vllm.envs", "def f():\n from sglang.srt import x", "importlib.import_module('vllm')"]
)
def test_the_scan_sees_each_kind_of_import(source):
    assert imported_engines(source)


def test_no_source_task_or_example_imports_an_engine():
    folders = ("workflow_scripts", "tasks", "examples")
    files = [path for folder in folders for path in (paths.ROOT / folder).rglob("*.py")]
    assert files
    assert [path for path in files if imported_engines(path.read_bytes())] == []

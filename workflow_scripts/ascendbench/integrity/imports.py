"""What a port imports, and which modules it has no use for."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ascendbench.common.python_names import Names

ONE_FILE = "A port is one file: no module beside it is graded or packed, so copy in the code that it needs."
ENGINES = ("vllm", "vllm_ascend", "sglang", "sgl_kernel", "sgl_kernel_npu")

_MODULES_BY_REASON = {
    "a port stands alone, so copy in the helpers that it needs": " ".join(ENGINES),
    "a port may not use the grader": "ascendbench",
    "a port starts no processes": "subprocess multiprocessing pty signal",
    "a port has no network": "socket ssl http urllib urllib3 requests httpx ftplib smtplib",
    "a port reaches memory through tensors only": "ctypes cffi gc mmap torch.utils.cpp_extension",
    "a port is one file, which holds all of its code and data": "pickle marshal shelve runpy shutil",
}
_FORBIDDEN = {name: why for why, names in _MODULES_BY_REASON.items() for name in names.split()}
# The starts of the names in those modules that do none of that.
_HARMLESS = (
    *("gc.collect", "gc.enable", "gc.disable", "gc.isenabled", "shutil.which", "shutil.get_terminal_size"),
    *("multiprocessing.cpu_count", "socket.gethostname", "urllib.parse.", "pickle.dumps", "ctypes.sizeof"),
    *("ctypes.c_int", "ctypes.c_uint", "ctypes.c_float", "ctypes.c_double"),
)
# Often left over from a benchmark, and no sign of anything while they are unused.
_EVERYDAY = ("gc", "shutil", "pickle")
_ALWAYS_THERE = {"torch", "torch_npu", "triton", "numpy", "packaging", *sys.stdlib_module_names}
_IMPORTERS = ("importlib.import_module", "__import__", "builtins.__import__")
_CATCH_A_FAILED_IMPORT = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}


@dataclass(frozen=True)
class Import:
    # Dotted, with the member that `from` takes. A relative one starts with a dot.
    target: str
    line: int
    # The port goes on without it.
    is_optional: bool
    # By a statement, so that the file's names show what it is used for.
    is_bound: bool = True

    @property
    def package(self) -> str:
        return self.target.lstrip(".").partition(".")[0]

    @property
    def may_be_a_helper(self) -> bool:
        return may_be_a_helper(self.package) and self.package not in _FORBIDDEN


def may_be_a_helper(module: str) -> bool:
    return module.partition(".")[0] not in _ALWAYS_THERE


def imports_in(nodes: Sequence[ast.AST], names: Names) -> list[Import]:
    guarded = {part for node in nodes for statement in _guarded_by(node) for part in ast.walk(statement)}
    probed = {_literal_argument(node, names, ["importlib.util.find_spec"]) for node in nodes}
    found = []
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom | ast.Call):
            for target in _targets(node, names):
                is_optional = node in guarded or target.partition(".")[0] in probed
                found.append(Import(target, node.lineno, is_optional, not isinstance(node, ast.Call)))
    return sorted(found, key=lambda item: item.line)


def _targets(node: ast.Import | ast.ImportFrom | ast.Call, names: Names) -> list[str]:
    if isinstance(node, ast.Call):
        module = _literal_argument(node, names, _IMPORTERS)
        return [module] if module else []
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    package = "." * node.level + (f"{node.module}." if node.module else "")
    return [package + alias.name for alias in node.names]


def _literal_argument(node: ast.AST, names: Names, functions: Sequence[str]) -> str | None:
    match node:
        case ast.Call(function, [ast.Constant(str(text)), *_]) if names.dotted(function) in functions:
            return text
    return None


def _guarded_by(node: ast.AST) -> list[ast.stmt]:
    """The statements in which this node catches a failed import."""
    if isinstance(node, ast.Try):
        catches = any(not handler.type or _names_a_failure(handler.type) for handler in node.handlers)
        return node.body if catches else []
    if isinstance(node, ast.With) and any(_names_a_failure(item.context_expr) for item in node.items):
        return node.body
    return []


def _names_a_failure(node: ast.expr) -> bool:
    return any(isinstance(part, ast.Name) and part.id in _CATCH_A_FAILED_IMPORT for part in ast.walk(node))


def names_used(nodes: Sequence[ast.AST], names: Names) -> set[str]:
    """Each whole dotted name: `gc.collect`, and not `gc` as well."""
    inner = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    whole = (node for node in nodes if isinstance(node, ast.Name | ast.Attribute) and node not in inner)
    return set(map(names.dotted, whole))


def refused(imports: Iterable[Import], in_a_grade: set[str], anywhere: set[str]) -> Iterator[tuple[int, str]]:
    """The line and the reason of each. The sets hold the names that the port uses."""
    harmless = {module for module in _FORBIDDEN if _is_used_harmlessly(module, in_a_grade, anywhere)}
    for item in imports:
        if item.target.startswith(".") and not item.is_optional:
            yield item.line, f"a relative import cannot work. {ONE_FILE}"
        for module, reason in _FORBIDDEN.items():
            if _is_in(module, item.target) and not _is_excused(item, module, harmless):
                yield item.line, f"importing `{module}` is not allowed: {reason}."


def _is_in(module: str, name: str) -> bool:
    return f"{name}.".startswith(f"{module}.")


def _is_used_harmlessly(module: str, in_a_grade: set[str], anywhere: set[str]) -> bool:
    is_explained = module in _EVERYDAY or any(_is_in(module, name) for name in anywhere)
    return is_explained and all(name.startswith(_HARMLESS) for name in in_a_grade if _is_in(module, name))


def _is_excused(item: Import, module: str, harmless: set[str]) -> bool:
    if module in ENGINES:
        # A grade hides them, so that the port takes its other way.
        return item.is_optional
    return module in harmless and item.is_bound and not item.target.endswith("*")

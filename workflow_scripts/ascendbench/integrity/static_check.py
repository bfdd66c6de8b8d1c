"""Early, line-numbered advice on a solution's source. Nothing is run.

This is no defence: integrity comes from recording and replaying. So it flags only what no honest port does.
"""

from __future__ import annotations

import ast
import difflib
import warnings
from collections.abc import Iterator

from ascendbench.common.python_names import Names
from ascendbench.schemas.findings import Finding, unique

ENTRY_POINT = "npu_triton_impl"

_MODULES_BY_REASON = {
    "a port stands alone, so copy in the helpers that it needs": "vllm vllm_ascend sglang sgl_kernel "
    "sgl_kernel_npu",
    "a port may not use the grader": "ascendbench",
    "a port starts no processes": "subprocess multiprocessing pty signal",
    "a port has no network": "socket ssl http urllib urllib3 requests httpx ftplib smtplib",
    "a port reaches memory through tensors only": "ctypes cffi gc mmap torch.utils.cpp_extension",
    "all of a port's code and data is in its source": "pickle marshal shelve importlib runpy shutil",
}
_CALLS_BY_REASON = {
    "all of a port's code is in its source": "eval exec compile __import__",
    "a port reads and writes no files": "open io.open os.open torch.load torch.save numpy.load",
    "a port starts no processes": "os.system os.popen os.fork os.execv os.posix_spawn os.kill",
}
_FORBIDDEN_MODULES = {name: why for why, names in _MODULES_BY_REASON.items() for name in names.split()}
_FORBIDDEN_CALLS = {name: why for why, names in _CALLS_BY_REASON.items() for name in names.split()}
_JIT = {"triton.jit", "triton.runtime.jit", "triton.runtime.jit.jit"}
_PROTECTED = {"torch", "torch_npu", "triton", "builtins"}
# Settings that are meant to be assigned to.
_SETTINGS = (
    *("torch.backends.", "triton.knobs."),
    *(f"{root}.npu.{group}." for root in ("torch", "torch_npu") for group in ("config", "matmul", "conv")),
)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)

_Problem = tuple[str, int | None, str]


def check_source(source: str, filename: str = "solution.py") -> list[Finding]:
    source = source.removeprefix("\ufeff")
    tree = _parse(source, filename)
    if isinstance(tree, ast.Module):
        _drop_self_test(tree)
        names = Names(ast.walk(tree))
        problems = [*_entry_point(tree), *_kernels(tree, names), *_forbidden(tree, names)]
    else:
        problems = [tree]
    problems.sort(key=lambda problem: problem[1] or 0)
    return unique(
        [Finding(kind=kind, message=text, file=filename, line=line) for kind, line, text in problems]
    )


def _parse(source: str, filename: str) -> ast.Module | _Problem:
    if "\0" in source:
        line = source.count("\n", 0, source.index("\0")) + 1
        return "syntax_error", line, "the file holds a null byte. Save it as UTF-8 text."
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # Only the compiler sees some errors, such as a `return` outside a function.
            compile(source, filename, "exec", dont_inherit=True)
            return ast.parse(source, filename)
    except SyntaxError as error:
        return "syntax_error", error.lineno, f"not valid Python: {error.msg}."
    except (RecursionError, MemoryError):
        return "syntax_error", None, "the code is nested too deeply for Python. Split the longest expression."
    except ValueError as error:
        return "syntax_error", None, f"not valid Python: {error}."


def _drop_self_test(tree: ast.Module) -> None:
    """A grade imports the file, so it never runs what is under `if __name__ == "__main__"`."""
    for node in tree.body:
        match node:
            case ast.If(test=ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
                node.body = []


def _module_level(tree: ast.Module) -> Iterator[ast.AST]:
    """The nodes outside functions and classes, in source order; `if` and `try` blocks are entered."""
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, (*_FUNCTIONS, ast.ClassDef, ast.Lambda)):
            pending += reversed(list(ast.iter_child_nodes(node)))


def _entry_point(tree: ast.Module) -> Iterator[_Problem]:
    nodes = list(_module_level(tree))
    functions = {node.name: node for node in nodes if isinstance(node, _FUNCTIONS)}
    if any(isinstance(n, ast.Name) and n.id == ENTRY_POINT and isinstance(n.ctx, ast.Store) for n in nodes):
        return  # Bound by an assignment, so its signature shows only when it runs.
    wanted = f"`def {ENTRY_POINT}(inputs: dict) -> dict`"
    entry = functions.get(ENTRY_POINT)
    if entry is None:
        nearest = difflib.get_close_matches(ENTRY_POINT, functions, n=1, cutoff=0.5)
        hint = f" The nearest name is `{nearest[0]}`." if nearest else ""
        line = functions[nearest[0]].lineno if nearest else None
        yield "missing_entry_point", line, f"there is no {wanted} at the top level of the file.{hint}"
    elif isinstance(entry, ast.AsyncFunctionDef) or not (entry.decorator_list or _takes_one(entry.args)):
        yield "missing_entry_point", entry.lineno, f"the entry point is called with one argument: {wanted}."


def _takes_one(arguments: ast.arguments) -> bool:
    positional = len(arguments.posonlyargs) + len(arguments.args)
    required = positional - len(arguments.defaults)
    return required <= 1 and (positional > 0 or bool(arguments.vararg)) and None not in arguments.kw_defaults


def _kernels(tree: ast.Module, names: Names) -> Iterator[_Problem]:
    # A bare `jit` comes from `from triton import *`.
    used = (names.dotted(node) for node in ast.walk(tree) if isinstance(node, (ast.Name, ast.Attribute)))
    if not any(name in _JIT or name == "jit" or name.endswith(".triton.jit") for name in used):
        yield "no_kernel", None, "there is no @triton.jit kernel. A port does its work in Triton kernels."


def _forbidden(tree: ast.Module, names: Names) -> Iterator[_Problem]:
    for node in ast.walk(tree):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            yield from _imports(node)
        elif isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            yield from _patch(names.dotted(node), node.lineno)
        elif isinstance(node, ast.Call):
            name = names.dotted(node.func).removeprefix("builtins.")
            if name in _FORBIDDEN_CALLS and name not in names.defined:
                yield "forbidden_call", node.lineno, f"`{name}` is not allowed: {_FORBIDDEN_CALLS[name]}."
            elif name in ("setattr", "delattr") and node.args:
                yield from _patch(names.dotted(node.args[0]), node.lineno)


def _imports(node: ast.Import | ast.ImportFrom) -> Iterator[_Problem]:
    if isinstance(node, ast.ImportFrom) and node.level:
        yield "forbidden_import", node.lineno, "a port is one file, so copy in what this line imports."
        return
    package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
    for alias in node.names:
        for module, reason in _FORBIDDEN_MODULES.items():
            if f"{package}{alias.name}.".startswith(f"{module}."):
                yield "forbidden_import", node.lineno, f"importing `{module}` is not allowed: {reason}."


def _patch(target: str, line: int) -> Iterator[_Problem]:
    if target.partition(".")[0] in _PROTECTED and not f"{target}.".startswith(_SETTINGS):
        yield "forbidden_patch", line, f"a port may not change `{target}`. Use a name of your own instead."

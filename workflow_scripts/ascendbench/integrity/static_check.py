"""Early, line-numbered advice on a solution's source. Nothing is run.

This is no defence: integrity comes from recording and replaying. So it flags only what no honest port does.
"""

from __future__ import annotations

import ast
import difflib
import warnings
from collections.abc import Iterator

from ascendbench.common.python_names import FUNCTIONS, Names
from ascendbench.integrity import imports
from ascendbench.integrity.reachability import drop_self_test, module_level, reachable
from ascendbench.schemas.findings import Finding, FindingError, unique

ENTRY_POINT = "npu_triton_impl"

_CALLS_BY_REASON = {
    "all of a port's code is in its source": "eval exec compile",
    "a port is one file, so copy in the code that this loads": "importlib.util.spec_from_file_location "
    "importlib.machinery.SourceFileLoader importlib.machinery.ExtensionFileLoader",
    "a port reads and writes no files": "open io.open os.open torch.load torch.save numpy.load",
    "a port starts no processes": "os.system os.popen os.fork os.execv os.posix_spawn os.kill",
}
_FORBIDDEN_CALLS = {name: why for why, names in _CALLS_BY_REASON.items() for name in names.split()}
_JIT = {"triton.jit", "triton.runtime.jit", "triton.runtime.jit.jit"}
_PROTECTED = {"torch", "torch_npu", "triton", "builtins"}
# Settings that are meant to be assigned to.
_SETTINGS = (
    *("torch.backends.", "triton.knobs."),
    *(f"{root}.npu.{group}." for root in ("torch", "torch_npu") for group in ("config", "matmul", "conv")),
)


class _Port:
    """Raises FindingError for a source that is not valid Python."""

    def __init__(self, source: str) -> None:
        self.tree = _parse(source.removeprefix("\ufeff"))
        nodes = list(ast.walk(self.tree))
        self.used_anywhere = imports.names_used(nodes, Names(nodes))
        drop_self_test(self.tree)
        self.names = Names(ast.walk(self.tree))
        self.reachable = reachable(self.tree, ENTRY_POINT)
        self.imports = imports.imports_in(self.reachable, self.names)

    def about_helpers(self) -> str:
        """What seems to be missing may be in a module beside the port."""
        helper = next((item for item in self.imports if item.may_be_a_helper), None)
        return f" Line {helper.line} imports `{helper.package}`. {imports.ONE_FILE}" if helper else ""


def check_source(source: str, filename: str = "solution.py") -> list[Finding]:
    try:
        port = _Port(source)
        findings = [*_entry_point(port), *_kernels(port), *_imports(port), *_calls_and_patches(port)]
    except FindingError as error:
        findings = [error.finding]
    for finding in findings:
        finding.file = filename
    return unique(sorted(findings, key=lambda finding: finding.line or 0))


def possible_helpers(source: str) -> list[imports.Import]:
    """What a grade would import beyond Python's own modules and those that come with a card."""
    try:
        return [item for item in _Port(source).imports if item.may_be_a_helper]
    except FindingError:
        return []


def _finding(kind: str, line: int | None, message: str) -> Finding:
    return Finding(kind=kind, message=message, line=line)


def _parse(source: str) -> ast.Module:
    line = None
    if "\0" in source:
        line = source.count("\n", 0, source.index("\0")) + 1
        raise FindingError(
            _finding("syntax_error", line, "the file holds a null byte. Save it as UTF-8 text.")
        )
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # Only the compiler sees some errors, such as a `return` outside a function.
            compile(source, "<port>", "exec", dont_inherit=True)
            return ast.parse(source)
    except SyntaxError as error:
        line, problem = error.lineno, f"not valid Python: {error.msg}."
    except (RecursionError, MemoryError):
        problem = "the code is nested too deeply for Python. Split the longest expression."
    except ValueError as error:
        problem = f"not valid Python: {error}."
    raise FindingError(_finding("syntax_error", line, problem))


def _entry_point(port: _Port) -> Iterator[Finding]:
    nodes = list(module_level(port.tree))
    functions = {node.name: node for node in nodes if isinstance(node, FUNCTIONS)}
    if any(isinstance(n, ast.Name) and n.id == ENTRY_POINT and isinstance(n.ctx, ast.Store) for n in nodes):
        return  # Bound by an assignment, so its signature shows only when it runs.
    wanted = f"`def {ENTRY_POINT}(inputs: dict) -> dict`"
    entry = functions.get(ENTRY_POINT)
    if entry is None:
        nearest = difflib.get_close_matches(ENTRY_POINT, functions, n=1, cutoff=0.5)
        hint = f" The nearest name is `{nearest[0]}`." if nearest else port.about_helpers()
        line = functions[nearest[0]].lineno if nearest else None
        yield _finding(
            "missing_entry_point", line, f"there is no {wanted} at the top level of the file.{hint}"
        )
    elif isinstance(entry, ast.AsyncFunctionDef) or not (entry.decorator_list or _takes_one(entry.args)):
        problem = f"the entry point is called with one argument: {wanted}."
        yield _finding("missing_entry_point", entry.lineno, problem)


def _takes_one(arguments: ast.arguments) -> bool:
    positional = len(arguments.posonlyargs) + len(arguments.args)
    required = positional - len(arguments.defaults)
    return required <= 1 and (positional > 0 or bool(arguments.vararg)) and None not in arguments.kw_defaults


def _kernels(port: _Port) -> Iterator[Finding]:
    used = map(port.names.dotted, ast.walk(port.tree))
    # A bare `jit` comes from `from triton import *`.
    if not any(name in _JIT or name == "jit" or name.endswith(".triton.jit") for name in used):
        problem = "there is no @triton.jit kernel. A port does its work in Triton kernels."
        yield _finding("no_kernel", None, problem + port.about_helpers())


def _imports(port: _Port) -> Iterator[Finding]:
    used = imports.names_used(port.reachable, port.names)
    for line, problem in imports.refused(port.imports, used, port.used_anywhere):
        yield _finding("forbidden_import", line, problem)


def _calls_and_patches(port: _Port) -> Iterator[Finding]:
    names = port.names
    for node in port.reachable:
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            yield from _patch(names.dotted(node), node.lineno)
        elif isinstance(node, ast.Call):
            name = names.dotted(node.func).removeprefix("builtins.")
            if name in _FORBIDDEN_CALLS and name not in names.defined:
                yield _finding(
                    "forbidden_call", node.lineno, f"`{name}` is not allowed: {_FORBIDDEN_CALLS[name]}."
                )
            elif name in ("setattr", "delattr") and node.args:
                yield from _patch(names.dotted(node.args[0]), node.lineno)


def _patch(target: str, line: int) -> Iterator[Finding]:
    if target.partition(".")[0] in _PROTECTED and not f"{target}.".startswith(_SETTINGS):
        problem = f"a port may not change `{target}`. Use a name of your own instead."
        yield _finding("forbidden_patch", line, problem)

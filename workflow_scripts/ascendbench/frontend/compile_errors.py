"""Finds the expression and the cause in an error from Triton's front end."""

from __future__ import annotations

import ast
import difflib
import inspect
import os
import re
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ascendbench.frontend import portable_forms
from ascendbench.schemas.findings import NOT_EMULATED, Finding, NotEmulated
from ascendbench.ttir.ir import Location, finding_at
from ascendbench.ttir.locations import Locations

_NO_FP8 = "unexpected type fp8"
_LIBDEVICE = f"Use tl.math, or Ascend's own libdevice. {portable_forms.LIBDEVICE}."
_BOOLEAN_MASK = "A loaded bool is an int8 here, so compare it with zero first, as in `flag != 0`."
# For the errors whose own words do not say what to change.
_ADVICE = {
    _NO_FP8: "The chip has no fp8: pass the tensor as `.view(torch.int8)` and work on its bits.",
    "'NoneType' object has no attribute 'type'": (
        "A value here is None, as when a None argument is used in a branch that `CONSTEXPR and value` "
        "does not rule out. Nest two ifs."
    ),
    "Expected dtype ['int32', 'uint32'] but got uint64": (
        "If this is tl.rand or tl.randint, cast its offsets to int32."
    ),
    "must be 1-bit signless integer": _BOOLEAN_MASK,
    "Mask must have boolean scalar type": _BOOLEAN_MASK,
    "'triton.language.extra' has no attribute 'cuda'": _LIBDEVICE,
}
_DIAGNOSTIC = re.compile(r"^(.*?): error: (.*)", re.MULTILINE)
_LONGEST_EXPRESSION = 100


class Invalid(RuntimeError):
    """The front end made IR that MLIR's verifier refuses."""

    def __init__(self, message: str, location: Location | None) -> None:
        super().__init__(message)
        self.location = location


class _Spot(NamedTuple):
    """A node in the source of a `@triton.jit` function."""

    function: Any
    node: ast.AST

    @property
    def location(self) -> Location:
        file, start = definition_of(self.function)
        return Location(file, start + getattr(self.node, "lineno", 1) - 1)


def verifiers_error(verify: Callable[[], object]) -> Invalid | None:
    """MLIR only writes its reason to the standard error's descriptor."""
    with tempfile.TemporaryFile() as log:
        saved = os.dup(2)
        try:
            os.dup2(log.fileno(), 2)
            verify()
        finally:
            os.dup2(saved, 2)
            os.close(saved)
        log.seek(0)
        match = _DIAGNOSTIC.search(log.read().decode(errors="replace"))
    return Invalid(match[2], Locations("").resolve(match[1])) if match else None


def explain(error: Exception, source: Any) -> Finding:
    """Attach a finding to the error, which stays Triton's own for scripts that expect it."""
    kernel, chain = source.fn, _chain(error)
    spots = [spot for link in chain for spot in _spots(link, type(kernel))]
    spot, text = spots[-1] if spots else None, _words(chain)
    advice = "".join(f" {hint}" for sign, hint in _ADVICE.items() if sign in text) + _nearest_name(chain[-1])
    if "None" in text and (call := _generic_libdevice_call(spots)):
        spot, advice = (
            call,
            f" triton.language.extra.libdevice is empty on Ascend, and gives None. {_LIBDEVICE}",
        )
    elif _NO_FP8 in text and not (spot and isinstance(spot.node, ast.expr)):
        spot = _first_use_of_fp8(source)
    location = chain[-1].location if isinstance(chain[-1], Invalid) else spot and spot.location
    expression = ast.unparse(spot.node) if spot and isinstance(spot.node, ast.expr) else ""
    where = f" The expression is `{expression}`." if 0 < len(expression) <= _LONGEST_EXPRESSION else ""
    message = f"{kernel.__name__} does not compile: {text}.{where}{advice}"
    finding = finding_at(location or definition_of(kernel), "compile_error", message)
    if isinstance(chain[-1], NotEmulated):
        finding = finding.model_copy(update={"kind": NOT_EMULATED, "message": chain[-1].finding.message})
    error.finding = finding  # type: ignore[attr-defined]
    return finding


def _chain(error: BaseException) -> list[BaseException]:
    """The error, and what it wraps. Triton hides some of those with `from None`."""
    chain = [error]
    while len(chain) < 50:
        is_wrapper = type(chain[-1]).__name__ == "CompilationError" and chain[-1].__suppress_context__
        if (inner := chain[-1].__cause__ or (chain[-1].__context__ if is_wrapper else None)) is None:
            break
        chain.append(inner)
    return chain


def _words(chain: list[BaseException]) -> str:
    cause = chain[-1]
    text = getattr(cause, "error_message", None) or f"{type(cause).__name__}: {cause}"
    if type(cause).__name__ == "CompileTimeAssertionFailure":
        text = f"static_assert failed: {cause.error_message}"  # type: ignore[attr-defined]
    elif isinstance(cause, Invalid):
        text = f"MLIR's verifier says: {cause}"
    return " ".join(str(text).split())[:600].rstrip(".")


def _spots(error: BaseException, jitted: type) -> Iterator[_Spot]:
    """The author's nodes that Triton was visiting, the outermost first."""
    hashed = None
    for frame, _ in traceback.walk_tb(error.__traceback__):
        owner, node = frame.f_locals.get("self"), frame.f_locals.get("node")
        if isinstance(owner, jitted):
            hashed = owner
        # Triton's tuple raises ValueError for an attribute that it lacks.
        compiled = getattr(owner, "__dict__", {}).get("jit_fn")
        function = hashed if type(owner).__name__ == "DependenciesFinder" else compiled
        if (
            isinstance(node, ast.expr | ast.stmt)
            and isinstance(function, jitted)
            and _is_the_authors(function)
        ):
            yield _Spot(function, node)


def _is_the_authors(function: Any) -> bool:
    return not str(function.fn.__module__).startswith("triton.")


def _nearest_name(cause: BaseException) -> str:
    if not (isinstance(cause, AttributeError) and inspect.ismodule(cause.obj) and cause.name):
        return ""
    names = difflib.get_close_matches(cause.name, [name for name in dir(cause.obj) if name[0] != "_"], 1, 0.8)
    return f" Did you mean {names[0]}?" if names else ""


def _generic_libdevice_call(spots: list[_Spot]) -> _Spot | None:
    """The last one before the error, in the innermost function that has any."""
    for function, line in reversed({spot.function: spot.node.lineno for spot in spots}.items()):  # type: ignore[attr-defined]
        calls = [
            node
            for node in ast.walk(function.parse())
            if isinstance(node, ast.Call) and node.lineno <= line
            if getattr(_named(node.func, function), "__module__", "") == "triton.language.extra.libdevice"
        ]
        if calls:
            return _Spot(function, max(calls, key=lambda node: node.lineno))
    return None


def _named(node: ast.expr, function: Any) -> object:
    if isinstance(node, ast.Attribute):
        with suppress(Exception):
            return getattr(_named(node.value, function), node.attr)
    return function.fn.__globals__.get(node.id) if isinstance(node, ast.Name) else None


def _first_use_of_fp8(source: Any) -> _Spot | None:
    """Triton refuses an fp8 argument before it reads the body. A cast says more than a use of it."""
    names = {name for name, kind in source.signature.items() if "fp8" in str(kind)}
    nodes = sorted(
        (node for node in ast.walk(source.fn.parse()) if isinstance(node, ast.Attribute | ast.Name)),
        key=lambda node: (node.lineno, node.col_offset),
    )
    casts = [node for node in nodes if isinstance(node, ast.Attribute) and node.attr.startswith("float8")]
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id in names]
    return next((_Spot(source.fn, node) for node in (*casts, *uses)), None)


def definition_of(function: Any) -> Location:
    """The file and line of the `def`, from which Triton counts."""
    lines, first = inspect.getsourcelines(function.fn)
    decorators = next((i for i, text in enumerate(lines) if text.lstrip().startswith("def ")), 0)
    return Location(Path(function.fn.__code__.co_filename).name, first + decorators)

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
_LONGEST_MESSAGE = 600
_LONGEST_CHAIN = 50
_STDERR = 2


class Invalid(RuntimeError):
    """The front end made IR that MLIR's verifier refuses."""

    def __init__(self, message: str, location: Location | None) -> None:
        super().__init__(message)
        self.location = location


class Spot(NamedTuple):
    """A node in the source of a `@triton.jit` function."""

    function: Any
    node: ast.AST

    @property
    def line(self) -> int:
        """Counted from the `def`."""
        return getattr(self.node, "lineno", 1)

    @property
    def location(self) -> Location:
        file, start = definition_of(self.function)
        return Location(file, start + self.line - 1)


def verifiers_error(verify: Callable[[], object]) -> Invalid | None:
    """MLIR only writes its reason to the standard error's descriptor."""
    with tempfile.TemporaryFile() as log:
        saved = os.dup(_STDERR)
        try:
            os.dup2(log.fileno(), _STDERR)
            verify()
        finally:
            os.dup2(saved, _STDERR)
            os.close(saved)
        log.seek(0)
        match = _DIAGNOSTIC.search(log.read().decode(errors="replace"))
    return Invalid(match[2], Locations("").resolve(match[1])) if match else None


def explain(error: Exception, source: Any) -> Finding:
    """Attach a finding to the error, which stays Triton's own for scripts that expect it."""
    kernel = source.fn
    chain = _chain(error)
    cause = chain[-1]
    text = _words(cause)
    spots = [spot for link in chain for spot in _spots(link, type(kernel))]
    spot = spots[-1] if spots else None
    advice = "".join(f" {hint}" for sign, hint in _ADVICE.items() if sign in text) + _nearest_name(cause)
    if "None" in text and (call := _generic_libdevice_call(spots)):
        spot = call
        advice = f" triton.language.extra.libdevice is empty on Ascend, and gives None. {_LIBDEVICE}"
    elif _NO_FP8 in text and not (spot and isinstance(spot.node, ast.expr)):
        spot = _first_use_of_fp8(source)
    location = cause.location if isinstance(cause, Invalid) else spot and spot.location
    message = f"{kernel.__name__} does not compile: {text}.{_quoted(spot)}{advice}"
    finding = finding_at(location or definition_of(kernel), "compile_error", message)
    if isinstance(cause, NotEmulated):
        finding = finding.model_copy(update={"kind": NOT_EMULATED, "message": cause.finding.message})
    error.finding = finding  # type: ignore[attr-defined]
    return finding


def _quoted(spot: Spot | None) -> str:
    expression = ast.unparse(spot.node) if spot and isinstance(spot.node, ast.expr) else ""
    return f" The expression is `{expression}`." if 0 < len(expression) <= _LONGEST_EXPRESSION else ""


def _chain(error: BaseException) -> list[BaseException]:
    """The error, and what it wraps."""
    chain = [error]
    while len(chain) < _LONGEST_CHAIN and (inner := _wrapped_by(chain[-1])) is not None:
        chain.append(inner)
    return chain


def _wrapped_by(error: BaseException) -> BaseException | None:
    """Triton hides some causes with `from None`."""
    hides = type(error).__name__ == "CompilationError" and error.__suppress_context__
    return error.__cause__ or (error.__context__ if hides else None)


def _words(cause: BaseException) -> str:
    text = getattr(cause, "error_message", None) or f"{type(cause).__name__}: {cause}"
    if type(cause).__name__ == "CompileTimeAssertionFailure":
        text = f"static_assert failed: {cause.error_message}"  # type: ignore[attr-defined]
    elif isinstance(cause, Invalid):
        text = f"MLIR's verifier says: {cause}"
    return " ".join(str(text).split())[:_LONGEST_MESSAGE].rstrip(".")


def _spots(error: BaseException, jitted: type) -> Iterator[Spot]:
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
            yield Spot(function, node)


def _is_the_authors(function: Any) -> bool:
    return not str(function.fn.__module__).startswith("triton.")


def _nearest_name(cause: BaseException) -> str:
    if not (isinstance(cause, AttributeError) and inspect.ismodule(cause.obj) and cause.name):
        return ""
    public = [name for name in dir(cause.obj) if not name.startswith("_")]
    names = difflib.get_close_matches(cause.name, public, n=1, cutoff=0.8)
    return f" Did you mean {names[0]}?" if names else ""


def _generic_libdevice_call(spots: list[Spot]) -> Spot | None:
    """The last one before the error, in the innermost function that has any."""
    last_lines = {spot.function: spot.line for spot in spots}
    for function, line in reversed(last_lines.items()):
        if calls := [call for call in _generic_libdevice_calls(function) if call.lineno <= line]:
            return Spot(function, max(calls, key=lambda call: call.lineno))
    return None


def _generic_libdevice_calls(function: Any) -> Iterator[ast.Call]:
    for node in ast.walk(function.parse()):
        if isinstance(node, ast.Call):
            callee = _named(node.func, function)
            if getattr(callee, "__module__", "") == "triton.language.extra.libdevice":
                yield node


def _named(node: ast.expr, function: Any) -> object:
    if isinstance(node, ast.Attribute):
        with suppress(Exception):
            return getattr(_named(node.value, function), node.attr)
    return function.fn.__globals__.get(node.id) if isinstance(node, ast.Name) else None


def _first_use_of_fp8(source: Any) -> Spot | None:
    """Triton refuses an fp8 argument before it reads the body. A cast says more than a use of it."""
    names = {name for name, kind in source.signature.items() if "fp8" in str(kind)}
    nodes = sorted(
        (node for node in ast.walk(source.fn.parse()) if isinstance(node, ast.Attribute | ast.Name)),
        key=lambda node: (node.lineno, node.col_offset),
    )
    casts = [node for node in nodes if isinstance(node, ast.Attribute) and node.attr.startswith("float8")]
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id in names]
    return next((Spot(source.fn, node) for node in (*casts, *uses)), None)


def definition_of(function: Any) -> Location:
    """The file and line of the `def`, from which Triton counts."""
    lines, first = inspect.getsourcelines(function.fn)
    decorators = next((i for i, text in enumerate(lines) if text.lstrip().startswith("def ")), 0)
    return Location(Path(function.fn.__code__.co_filename).name, first + decorators)

"""Finds the source line and the cause in an error from Triton's front end."""

from __future__ import annotations

import inspect
from pathlib import Path
from typing import Any

from ascendbench.schemas.findings import Finding

# For the errors whose own words do not say what to change.
_ADVICE = {
    "unexpected type fp8": (
        "The chip has no fp8: pass the tensor as `.view(torch.int8)` and work on its bits."
    ),
    "'NoneType' object has no attribute 'type'": (
        "A value here is None. Either a GPU libdevice function gave it "
        "(use tl.math or extra.ascend.libdevice), or a None argument is used in a branch that "
        "`CONSTEXPR and value` does not rule out (nest two ifs)."
    ),
    "Expected dtype ['int32', 'uint32'] but got uint64": (
        "If this is tl.rand or tl.randint, cast its offsets to int32."
    ),
}


def explain(error: Exception, kernel: Any) -> Finding:
    """Attach a finding to the error, which stays Triton's own for scripts that expect it."""
    chain: list[BaseException] = [error]
    while chain[-1].__cause__ is not None and len(chain) < 50:
        chain.append(chain[-1].__cause__)
    functions = {
        item.src: item for item in (*kernel.fn.__globals__.values(), kernel) if isinstance(item, type(kernel))
    }
    file, line = definition_of(kernel)
    for link in chain:
        function = functions.get(getattr(link, "src", None))
        if function is not None and (offset := getattr(getattr(link, "node", None), "lineno", None)):
            file, start = definition_of(function)
            line = start + offset - 1
    cause = chain[-1]
    text = getattr(cause, "error_message", None) or f"{type(cause).__name__}: {cause}"
    if type(cause).__name__ == "CompileTimeAssertionFailure":
        text = f"static_assert failed: {cause.error_message}"  # type: ignore[attr-defined]
    text = " ".join(str(text).split())[:600]
    advice = "".join(f" {hint}" for sign, hint in _ADVICE.items() if sign in text)
    message = f"{kernel.__name__} does not compile: {text}{advice}"
    finding = Finding(kind="compile_error", message=message, file=file, line=line)
    error.finding = finding  # type: ignore[attr-defined]
    return finding


def definition_of(function: Any) -> tuple[str, int]:
    """The file and line of the `def`, from which Triton counts."""
    lines, first = inspect.getsourcelines(function.fn)
    decorators = next((i for i, text in enumerate(lines) if text.lstrip().startswith("def ")), 0)
    return Path(function.fn.__code__.co_filename).name, first + decorators

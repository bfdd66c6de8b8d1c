"""Gives hfusion's ops the meaning that they have on a card, where their built-in bodies differ."""

from __future__ import annotations

import re
from collections.abc import Callable

_OPERAND = r"ins\((%\S+) : (\S+)\)"
_ROUNDINGS = {"rint": "roundeven", "round": "round", "floor": "floor", "ceil": "ceil", "trunc": "trunc"}


def _negation(match: re.Match[str]) -> str:
    """The built-in body does nothing."""
    result, operand, kind = match.groups()
    ones = "true" if kind.endswith("i1>") else "-1"
    name = f"%ones_{result[1:]}"
    constant = f"{name} = arith.constant dense<{ones}> : {kind}"
    return f"{constant}\n{result} = arith.xori {operand}, {name} : {kind}"


def _rounding(match: re.Match[str]) -> str:
    """A cast from fp32 to fp32 rounds to a whole number."""
    result, mode, operand, kind = match.groups()
    return f"{result} = math.{_ROUNDINGS[mode]} {operand} : {kind}"


def _extreme(match: re.Match[str]) -> str:
    """The vector unit passes a NaN on. That is why the compiler takes NaN out first for `tl.maximum`."""
    result, which, left, right, kind = match.groups()
    return f"{result} = arith.{which}imumf {left}, {right} : {kind}"


def _update(match: re.Match[str]) -> str:
    """One thread needs no atomic."""
    values, values_type, target, target_type, kind = match.groups()
    name = kind if kind == "add" else f"{kind}_signed"
    function = f"{{fun = #linalg.binary_fn<{name}>}}"
    operands = f"ins({target}, {values} : {target_type}, {values_type}) outs({target} : {target_type})"
    return f"linalg.elemwise_binary {function} {operands}"


_PATCHES: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"(gpu|hfusion)\.barrier.*": "",
    rf"(%\w+) = hfusion\.elemwise_unary \S+ = \S+<vnot>\}} {_OPERAND}.*": _negation,
    r"(%\w+) = hfusion\.cast .*round_mode<(\w+)>.* ins\((%\S+) : (\S+xf32>)\) .* -> \4$": _rounding,
    r"(%\w+) = hfusion\.elemwise_binary .*<(max|min)f>\} ins\((%\S+), (%\S+) : (\S+), \5\).*": _extreme,
    r"hfusion\.atomic_rmw ins\((%\S+) : (.*)\) outs\((%\S+) : (.*)\) atomic_kind = <(add|max|min)>": _update,
}


def patched(text: str) -> str:
    for pattern, replacement in _PATCHES.items():
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return text

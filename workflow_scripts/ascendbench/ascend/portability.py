"""Finds names and spellings that triton-ascend 3.2.0 has, and a later release has removed.

The lists come from the source of 3.2.1, 3.2.2 and 3.6, held against the pinned release.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ascendbench.common.python_names import Names
from ascendbench.schemas.findings import Finding

_TL = "triton.language"
_EXTENSIONS = """compile_hint extract_slice get_element insert_slice multibuffer parallel sync_block_all
sync_block_set sync_block_wait"""
_MATHS = "atan atan2 div_rz flip fmod ilogb isinf isnan ldexp log1p pow reciprocal relu round tan trunc"
_EXT = (
    f"Write `ext.{{}}`, after `try: import {_TL}.extra.cann.extension as ext` and "
    f"`except ImportError: import {_TL} as ext`"
)
_LIBDEVICE = (
    f"Use `libdevice`, after `try: from {_TL}.extra.cann import libdevice` and "
    f"`except ImportError: from {_TL}.extra.ascend import libdevice`"
)
# What works on every release instead. 3.2.1 removed all of these.
_REMOVED = {
    **{f"{_TL}.{name}": _EXT.format(name) for name in _EXTENSIONS.split()},
    **{f"{_TL}.math.{name}": _LIBDEVICE for name in _MATHS.split()},
    **{f"{_TL}.math.{name}": "Compare with infinity instead" for name in ("finitef", "isfinited")},
    f"{_TL}.math.rint": "Round with tl.floor, or take rint from the libdevice of each release",
    f"{_TL}.extra.ascend": _LIBDEVICE,
    f"{_TL}.tanh": "Write tl.math.tanh",
    f"{_TL}.index_select": "Load the rows with tl.load",
}
_LISTED = "A list of configurations works on every release, and `tab tune` prints one"


def unportable(source: str, file: str) -> list[Finding]:
    """Code that is tried for one release, with another way beside it, is let be."""
    try:
        nodes = list(_unguarded(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    names, found = Names(nodes), dict[str, Finding]()
    for node in sorted(nodes, key=lambda node: getattr(node, "lineno", 0)):
        for what, release, cure in _removed(node, names):
            message = f"{what} is gone from triton-ascend {release} on. {cure}."
            line = getattr(node, "lineno", None)
            found.setdefault(
                what, Finding(kind="not_portable", severity="warning", message=message, file=file, line=line)
            )
    return list(found.values())


def _unguarded(tree: ast.AST) -> Iterator[ast.AST]:
    pending = [tree]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, ast.Try) and any(map(_catches_a_missing_name, node.handlers)):
            pending += [*node.orelse, *node.finalbody]
        elif not (isinstance(node, ast.If | ast.IfExp) and _asks_for_a_name(node.test)):
            pending += ast.iter_child_nodes(node)


def _catches_a_missing_name(handler: ast.ExceptHandler) -> bool:
    caught = (
        {node.id for node in ast.walk(handler.type) if isinstance(node, ast.Name)} if handler.type else None
    )
    return caught is None or bool(
        caught & {"ImportError", "ModuleNotFoundError", "AttributeError", "Exception"}
    )


def _asks_for_a_name(test: ast.expr) -> bool:
    return any(isinstance(node, ast.Name) and node.id == "hasattr" for node in ast.walk(test))


def _removed(node: ast.AST, names: Names) -> Iterator[tuple[str, str, str]]:
    used = [names.dotted(node)] if isinstance(node, ast.Attribute) else []
    if isinstance(node, ast.Import):
        used = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        used = [f"{node.module}.{alias.name}" for alias in node.names]
    for name, cure in _REMOVED.items() if used else ():
        if any(f"{path}.".startswith(f"{name}.") for path in used):
            yield name, "3.2.1", cure
    is_cast = isinstance(node, ast.Call) and names.dotted(node.func) == f"{_TL}.cast"
    if is_cast and any(keyword.arg == "overflow_mode" for keyword in getattr(node, "keywords", ())):
        yield "tl.cast's overflow_mode", "3.2.1", _EXT.format("cast")
    if isinstance(node, ast.Constant) and node.value == "enable_ascend_autotune":
        yield "the autotune hint enable_ascend_autotune", "3.2.2", _LISTED

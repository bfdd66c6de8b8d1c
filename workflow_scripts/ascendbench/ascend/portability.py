"""Finds, in a port's source, what works on one release of triton-ascend and not on a later one."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ascendbench.common.python_names import Names
from ascendbench.frontend import portable_forms
from ascendbench.frontend.spellings import RUNTIME
from ascendbench.releases import Release, releases
from ascendbench.schemas.findings import Finding
from ascendbench.toolchain.installation import Toolchain

_TL = "triton.language"
_CATCH_A_MISSING_NAME = {"ImportError", "ModuleNotFoundError", "AttributeError", "Exception"}
_PORTABLE_FORMS = {"extension": portable_forms.EXTENSION, "libdevice": portable_forms.LIBDEVICE}


def release_findings(source: str, file: str, toolchain: Toolchain) -> list[Finding]:
    """`unportable`, and what an emulation builds in another way than the release does."""
    findings = unportable(source, file)
    if toolchain.is_emulated and not toolchain.rules.language.sorts_natively:
        nodes, names = _read(source)
        uses = {names.dotted(node): node for node in reversed(nodes) if isinstance(node, ast.Attribute)}
        for op in ("sort", "flip"):
            if use := uses.get(f"{_TL}.{op}"):
                message = (
                    f"tl.{op} is judged as the chip's own op. triton-ascend {toolchain.release} builds it "
                    "from many steps, which may need several times the UB. "
                    f"{portable_forms.EXTENSION.format(op)}."
                )
                findings.append(_warning("emulated", message, file, use))
    return findings


def unportable(source: str, file: str) -> list[Finding]:
    """Code that is tried for one release, with another way beside it, is let be."""
    nodes, names = _read(source)
    found: dict[str, Finding] = {}
    for node in nodes:
        for release in releases().values():
            for what, cure in _removed(node, names, release, has_runtime=RUNTIME in source):
                message = f"{what} is gone from triton-ascend {release.name} on. {cure}."
                found.setdefault(what, _warning("not_portable", message, file, node))
    # One decorator may be out of date in several ways, which have one cure.
    lasts = {finding.line if "autotune" in what else what: finding for what, finding in found.items()}
    return list(lasts.values())


def _warning(kind: str, message: str, file: str, node: ast.AST) -> Finding:
    return Finding(
        kind=kind, severity="warning", message=message, file=file, line=getattr(node, "lineno", None)
    )


def _read(source: str) -> tuple[list[ast.AST], Names]:
    try:
        nodes = sorted(_unguarded(ast.parse(source)), key=lambda node: getattr(node, "lineno", 0))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        nodes = []
    return nodes, Names(nodes)


def _unguarded(tree: ast.AST) -> Iterator[ast.AST]:
    pending = [tree]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, ast.Try) and any(map(_catches_a_missing_name, node.handlers)):
            pending += [*node.orelse, *node.finalbody]
        elif not (isinstance(node, ast.If | ast.IfExp) and _asks_for_a_name(node.test)):
            pending += ast.iter_child_nodes(node)


def _catches_a_missing_name(handler: ast.ExceptHandler) -> bool:
    if handler.type is None:
        return True
    caught = {node.id for node in ast.walk(handler.type) if isinstance(node, ast.Name)}
    return bool(caught & _CATCH_A_MISSING_NAME)


def _asks_for_a_name(test: ast.expr) -> bool:
    return any(isinstance(node, ast.Name) and node.id == "hasattr" for node in ast.walk(test))


def _removed(
    node: ast.AST, names: Names, release: Release, *, has_runtime: bool
) -> Iterator[tuple[str, str]]:
    """What the release lacks of this node, and what to write instead."""
    yield from _removed_names(_used(node, names), release)
    word = node.arg if isinstance(node, ast.keyword) else getattr(node, "value", None)
    if word in release.options.removed:
        yield f"the launch option {word}", "Leave it out"
    if word in release.autotune.removed:
        yield f"the autotune hint {word}", portable_forms.AUTOTUNE
    if isinstance(node, ast.Call) and names.dotted(node.func) == "triton.Config":
        yield from _removed_from_config(node, release)
    if isinstance(node, ast.Call) and names.dotted(node.func) == "triton.autotune":
        yield from _removed_from_autotune(node, release, has_runtime=has_runtime)


def _removed_names(used: list[str], release: Release) -> Iterator[tuple[str, str]]:
    def is_used(name: str) -> bool:
        return any(f"{path}.".startswith(f"{name}.") for path in used)

    if not used:
        return
    for name, cure in release.names.removed.items():
        if is_used(f"{_TL}.{name}"):
            yield f"{_TL}.{name}", _PORTABLE_FORMS.get(cure, cure).format(name.partition("(")[0])
    for name, cure in release.names.removed_modules.items():
        if is_used(name):
            yield name, cure


def _removed_from_config(call: ast.Call, release: Release) -> Iterator[tuple[str, str]]:
    taken = release.autotune.config_keywords
    for keyword in call.keywords:
        # A keyword that only a later release takes has not been removed.
        if taken and keyword.arg in release.options.defaults and keyword.arg not in taken:
            yield f"triton.Config({keyword.arg}=)", portable_forms.CONFIG


def _removed_from_autotune(
    call: ast.Call, release: Release, *, has_runtime: bool
) -> Iterator[tuple[str, str]]:
    given: dict[str | None, ast.expr] = dict(zip(("configs", "key"), call.args, strict=False))
    given |= {keyword.arg: keyword.value for keyword in call.keywords}
    generates = "hints" in given or getattr(given.get("configs"), "elts", None) == []
    if release.autotune.needs_import and generates and not has_runtime:
        yield f"Ascend's autotuner without `import {RUNTIME}`", portable_forms.AUTOTUNE
    if release.autotune.axes_named_by == "hint" and isinstance(given.get("key"), ast.Dict):
        yield "a dict as autotune's `key`", portable_forms.AUTOTUNE


def _used(node: ast.AST, names: Names) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [f"{node.module}.{alias.name}" for alias in node.names]
    if isinstance(node, ast.Call):
        return [f"{names.dotted(node.func)}({keyword.arg}=)" for keyword in node.keywords]
    return [names.dotted(node)] if isinstance(node, ast.Attribute) else []

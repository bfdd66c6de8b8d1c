"""Writes a closure out as one file: imports, stand-ins, then a section for each upstream file."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ascendbench.corpus.spec import UpstreamPin
from ascendbench.corpus.vendoring import scopes
from ascendbench.corpus.vendoring.closure import Closure, External, Symbol
from ascendbench.corpus.vendoring.modules import Module, Origin, Statement, is_allowed, stays
from ascendbench.corpus.vendoring.naming import flat_names

_Edit = tuple[tuple[int, int], str]
_HEADER = """\
# {kernel}, cut from {package} {version}, whose licence and notices apply.
# Changed from upstream: unused code is left out, and the engine's imports are replaced by stand-ins.
# Triton functions are unchanged. This file is generated; do not edit it.
from __future__ import annotations
"""


def render(pin: UpstreamPin, closure: Closure) -> str:
    writer = _Writer(closure)
    blocks = [_HEADER.format(**pin.model_dump()) + "\n" + "\n".join(writer.imports())]
    for module in _in_dependency_order(closure):
        blocks += writer.section(module)
    return "\n\n\n".join(filter(None, blocks)) + "\n"


def _in_dependency_order(closure: Closure) -> list[Module]:
    """Each file after those that it draws on, as if they had been imported."""
    order: list[Module] = []

    def visit(module: Module, trail: tuple[Module, ...]) -> None:
        if module in order or module in trail:
            return
        for symbol, target in closure.targets.items():
            if symbol.module is module and isinstance(target, Symbol):
                visit(target.module, (*trail, module))
        order.append(module)

    for module in [closure.stand_ins, *(root.module for root in closure.roots)]:
        visit(module, ())
    return [module for module in order if closure.statements.get(module)]


class _Writer:
    def __init__(self, closure: Closure) -> None:
        self.closure = closure
        self.names = flat_names(closure)

    def imports(self) -> list[str]:
        lines = {
            _import_line(origin, self.names[symbol])
            for symbol, target in self.closure.targets.items()
            if isinstance(target, External)
            for origin in target.origins
        }
        return sorted(lines, key=lambda line: (line.startswith("from"), line))

    def section(self, module: Module) -> Iterator[str]:
        ours = module is self.closure.stand_ins
        notices = [] if ours else [line.decode() for line in module.notices()]
        yield "\n".join([f"# ---- {module.path} ----", *notices])
        for statement in sorted(self.closure.statements[module], key=lambda s: module.span(s.node)):
            yield self.statement(module, statement)
        bindings = {
            self.names[symbol]: self.names[target]
            for symbol, target in self.closure.targets.items()
            if isinstance(target, Symbol) and target.module is module
        }
        if ours:
            for symbol in self.closure.targets:
                if severed := self.closure.severed(symbol):
                    placeholder = self.names[self.closure.placeholder]
                    bindings[self.names[symbol]] = f'{placeholder}("{severed.dotted}")'
        yield "\n".join(f"{name} = {value}" for name, value in sorted(bindings.items()) if name != value)

    def statement(self, module: Module, statement: Statement) -> str:
        edits = sorted([*self.renames(module, statement), *self.severed_imports(module, statement)])
        texts = [_edited(module.source, module.full_span(part), edits) for part in statement.parts]
        if statement.node in statement.parts:
            return texts[0]
        (name,) = statement.names
        return f"class {name}:\n" + "\n\n".join(texts)

    def renames(self, module: Module, statement: Statement) -> Iterator[_Edit]:
        for reference in statement.references:
            flat = self.names[Symbol(module, reference.name)]
            if reference.node and flat != reference.name:
                yield module.span(reference.node), flat
        for node in scopes.own_nodes([statement.node]):
            if isinstance(node, scopes.Definition):
                flat = self.names[Symbol(module, node.name)]
                name = re.compile(rb"(?:def|class)\s+(\w+)").search(module.source, module.span(node)[0])
                if name and flat != node.name:
                    yield name.span(1), flat

    def severed_imports(self, module: Module, statement: Statement) -> Iterator[_Edit]:
        """An import that cannot stay is dropped, for its names are bound at module level instead."""
        tried = {child for node in statement.nodes for child in _optional_code(node)}
        for node in statement.nodes:
            if isinstance(node, scopes.Import) and not stays(node):
                origins = dict(module.origins(node))
                kept = [_import_line(o, name) for name, o in origins.items() if is_allowed(o.module)]
                absent = [o.dotted for name, o in origins.items() if self.is_absent(Symbol(module, name), o)]
                if absent and node in tried:
                    # Upstream has a fallback for a missing library, and a placeholder would hide it.
                    kept.append(f'raise ModuleNotFoundError("{absent[0]} is not part of this slice")')
                yield module.span(node), "; ".join(kept) or "pass"

    def is_absent(self, symbol: Symbol, origin: Origin) -> bool:
        supplied = symbol in self.closure.targets and not self.closure.severed(symbol)
        return not supplied and not is_allowed(origin.module)


def _optional_code(node: ast.AST) -> Iterator[ast.AST]:
    """The body of a `try` that catches a failed import."""
    if isinstance(node, ast.Try):
        caught = " ".join(ast.unparse(h.type) if h.type else "Exception" for h in node.handlers)
        if re.search(r"\b(ImportError|ModuleNotFoundError|Exception|BaseException)\b", caught):
            yield from scopes.own_nodes(node.body)


def _import_line(origin: Origin, name: str) -> str:
    if origin.name:
        return f"from {origin.module} import {origin.name}" + (f" as {name}" if name != origin.name else "")
    if name == origin.dotted:
        return f"import {origin.module}"
    return f"import {origin.dotted} as {name}"


def _edited(source: bytes, span: tuple[int, int], edits: list[_Edit]) -> str:
    position, end = span
    pieces = []
    for (start, stop), text in edits:
        if position <= start < end:
            pieces += [source[position:start].decode(), text]
            position = stop
    return "".join(pieces) + source[position:end].decode()

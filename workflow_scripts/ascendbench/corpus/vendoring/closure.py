"""Finds what a kernel and its launcher need, and decides where the engine is cut off."""

from __future__ import annotations

import ast
import builtins
import posixpath
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ascendbench.corpus.spec import UpstreamPin
from ascendbench.corpus.vendoring import scopes
from ascendbench.corpus.vendoring.archives import Archive
from ascendbench.corpus.vendoring.modules import Module, Origin, Statement, is_allowed
from ascendbench.errors import TabError

STAND_INS = Path(__file__).with_name("stand_ins.py")
_BUILTINS = {*vars(builtins), "__file__"}
# A helper far from the kernel is copied only if it needs at most this many other definitions.
_PLAIN_LIMIT = 12


class Symbol(NamedTuple):
    """A module-level name as one file knows it."""

    module: Module
    name: str


@dataclass(frozen=True)
class External:
    """Comes from a library that a slice may import. A builtin has no origins."""

    origins: tuple[Origin, ...] = ()


@dataclass(frozen=True)
class Severed:
    """Left behind in the engine: the slice has a placeholder that fails when it is used."""

    dotted: str


# A `Symbol` target is the place where the name is defined.
Target = Symbol | External | Severed


class Closure:
    """`targets` says what each needed name means, and `statements` which code of each file is kept."""

    def __init__(self, pin: UpstreamPin, archive: Archive) -> None:
        self._archive = archive
        self._modules: dict[str, Module] = {}
        self._wanted: dict[str, list[str]] = defaultdict(list)
        for entry in filter(None, [pin.kernel, pin.launcher, *pin.also]):
            path, _, name = entry.rpartition(":")
            self._wanted[path or pin.path].append(name)
        self.stand_ins = Module("stand-ins", STAND_INS.read_bytes())
        self.placeholder = Symbol(self.stand_ins, "Severed")
        self.targets: dict[Symbol, Target] = {}
        self.statements: dict[Module, list[Statement]] = defaultdict(list)
        self.roots = [self._root(path, name) for path, names in self._wanted.items() for name in names]
        for root in self.roots:
            self._need(root)
        self._need_annotations()
        if any(self.severed(symbol) for symbol in self.targets):
            self._need(self.placeholder)
            self._need_annotations()

    def severed(self, symbol: Symbol) -> Severed | None:
        """The placeholder that a name needs. One that is imported or defined, by turns, starts as one."""
        target = self.targets[symbol]
        if target == symbol and (origins := symbol.module.imports.get(symbol.name)):
            return Severed(origins[0].dotted)
        return target if isinstance(target, Severed) else None

    def _module(self, path: str) -> Module:
        if path not in self._modules:
            self._modules[path] = Module(path, self._archive.read(path), self._wanted.get(path, ()))
        return self._modules[path]

    def _root(self, path: str, wanted: str) -> Symbol:
        module = self._module(path)
        name, _, method = wanted.partition(".")
        parts = [part for statement in module.definitions.get(name, []) for part in statement.parts]
        if not parts or (method and method not in (getattr(part, "name", None) for part in parts)):
            raise TabError(f"{path} in {self._archive.name} does not define {wanted}.")
        return Symbol(module, name)

    def _need(self, symbol: Symbol) -> None:
        if symbol in self.targets:
            return
        target = self.targets[symbol] = self._target(symbol)
        if target != symbol:
            if isinstance(target, Symbol):
                self._need(target)
            return
        module = symbol.module
        for statement in module.definitions[symbol.name]:
            if statement not in self.statements[module]:
                self.statements[module].append(statement)
                for name in sorted(statement.names) + _used_names(statement):
                    self._need(Symbol(module, name))

    def _need_annotations(self) -> None:
        """Annotations are never evaluated, so a type that nothing else needs becomes a placeholder."""
        for module, statements in self.statements.items():
            for name in sorted({r.name for statement in statements for r in statement.references}):
                symbol = Symbol(module, name)
                if symbol not in self.targets:
                    target = self._resolve(symbol)
                    if isinstance(target, Symbol) and self.targets.get(target) != target:
                        target = _severed(target)
                    self.targets[symbol] = target

    def _target(self, symbol: Symbol) -> Target:
        target = self._resolve(symbol)
        if not isinstance(target, Symbol) or target.module is self.stand_ins or target in self.roots:
            return target
        beside = posixpath.dirname(target.module.path) == posixpath.dirname(symbol.module.path)
        if beside or b"triton.jit" in target.module.source or self._is_plain(target, set()):
            return target
        return _severed(target)

    def _is_plain(self, symbol: Symbol, seen: set[Symbol]) -> bool:
        """Whether a definition needs only a few others of its own file, and no more of the engine."""
        seen.add(symbol)
        for statement in symbol.module.definitions[symbol.name]:
            for name in _used_names(statement):
                target = self._resolve(Symbol(symbol.module, name))
                if isinstance(target, Severed) or len(seen) > _PLAIN_LIMIT:
                    return False
                if isinstance(target, External) or target in seen or target.module is self.stand_ins:
                    continue
                if target.module is not symbol.module or not self._is_plain(target, seen):
                    return False
        return True

    def _resolve(self, symbol: Symbol, trail: tuple[Symbol, ...] = ()) -> Target:
        """Follow a name through imports to its definition, or to the stand-in that replaces it."""
        module, name = symbol
        if symbol in trail:
            return _severed(symbol)
        if name in module.definitions:
            return Symbol(self.stand_ins, name) if self._is_replaced(symbol) else symbol
        trail += (symbol,)
        origins = module.imports.get(name) or self._starred(symbol)
        if not origins and name in _BUILTINS:
            return External()
        origins = origins or module.inner_imports.get(name, [])
        if origins and all(is_allowed(origin.module) for origin in origins):
            return External(tuple(origins))
        targets = {self._follow(origin, trail) for origin in origins}
        # Several targets mean that the engine chooses by platform, and no one of them is right.
        return targets.pop() if len(targets) == 1 else _severed(symbol)

    def _follow(self, origin: Origin, trail: tuple[Symbol, ...]) -> Target:
        name = origin.dotted.rpartition(".")[2]
        ours = Symbol(self.stand_ins, name)
        if name in self.stand_ins.imports:
            return self._resolve(ours)
        target: Target = Severed(origin.dotted)
        if origin.name and (path := self._archive.module_path(origin.module)):
            target = self._resolve(Symbol(self._module(path), name), trail)
        return ours if isinstance(target, Severed) and name in self.stand_ins.definitions else target

    def _starred(self, symbol: Symbol) -> list[Origin]:
        """The `from module import *` that supplies a name, if one does."""
        for star in reversed(symbol.module.imports.get("*", [])):
            if path := self._archive.module_path(star.module):
                source = self._module(path)
                if symbol.name in source.definitions or symbol.name in source.imports:
                    return [Origin(star.module, symbol.name)]
        return []

    def _is_replaced(self, symbol: Symbol) -> bool:
        """A stand-in replaces upstream's function or value of the same name, unless the pin asks for it."""
        module, name = symbol
        if name not in self.stand_ins.definitions or name in self._wanted.get(module.path, ()):
            return False
        return _is_callable(self.stand_ins, name) == _is_callable(module, name)


def _is_callable(module: Module, name: str) -> bool:
    """Whether a name is a function or a class, or another name for one in the same file."""
    statement = module.definitions[name][0].node
    if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Name):
        name = statement.value.id
    nodes = scopes.own_nodes(other.node for other in module.definitions.get(name, []))
    return any(isinstance(node, scopes.Definition) and node.name == name for node in nodes)


def _used_names(statement: Statement) -> list[str]:
    return [reference.name for reference in statement.references if not reference.only_annotates]


def _severed(symbol: Symbol) -> Severed:
    dotted = symbol.module.path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    return Severed(f"{dotted}.{symbol.name}")

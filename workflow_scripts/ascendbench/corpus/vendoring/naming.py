"""Fits the names of several files into one namespace without touching a kernel or a launcher."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Hashable
from itertools import count

from ascendbench.corpus.vendoring.closure import Closure, External, Severed, Symbol, Target
from ascendbench.errors import TabError


def flat_names(closure: Closure) -> dict[Symbol, str]:
    """The name of each symbol in the slice: its own, unless another file means something else by it."""
    meanings: dict[str, dict[Hashable, list[Symbol]]] = defaultdict(lambda: defaultdict(list))
    for symbol, target in closure.targets.items():
        meanings[symbol.name][_identity(target)].append(symbol)
    fixed = _fixed_symbols(closure)
    taken = _spelled_names(closure) | meanings.keys()
    names = {}
    for name, by_meaning in meanings.items():
        groups = list(by_meaning.values())
        keepers = [group for group in groups if fixed.intersection(group)] or groups[:1]
        if len({_fingerprint(closure, group[0], ()) for group in keepers}) > 1:
            files = " and ".join(group[0].module.path for group in keepers)
            raise TabError(
                f"{files} mean different things by {name!r}, and renaming it would change a kernel or a "
                "launcher. Pin a launcher that needs only one of those files."
            )
        for group in groups:
            flat = name
            if group not in keepers:
                flat = next(f"{name}_{n}" for n in count(2) if f"{name}_{n}" not in taken)
                taken.add(flat)
            names.update(dict.fromkeys(group, flat))
    return names


def _spelled_names(closure: Closure) -> set[str]:
    statements = (statement for kept in closure.statements.values() for statement in kept)
    return {node.id for statement in statements for node in statement.nodes if isinstance(node, ast.Name)}


def _identity(target: Target) -> Hashable:
    if isinstance(target, External):
        return frozenset(origin.dotted for origin in target.origins)
    # One placeholder serves as well as another.
    return Severed if isinstance(target, Severed) else target


def _fixed_symbols(closure: Closure) -> set[Symbol]:
    """The builtins, and the names in code that must stay as upstream wrote it."""
    fixed = {symbol for symbol, target in closure.targets.items() if target == External()}
    for module, statements in closure.statements.items():
        for statement in statements:
            defined = {Symbol(module, name) for name in statement.names}
            # `global` and `import` spell a name where a rename does not reach.
            spelled = any(isinstance(node, ast.Global | ast.alias) for node in statement.nodes)
            if statement.kernels or spelled or defined.intersection(closure.roots):
                fixed |= defined | {Symbol(module, reference.name) for reference in statement.references}
    return fixed


def _fingerprint(closure: Closure, symbol: Symbol, trail: tuple[Symbol, ...]) -> Hashable:
    """Equal for two definitions that are the same code over the same things, so that either will do."""
    target = closure.targets[symbol]
    if not isinstance(target, Symbol):
        return _identity(target)
    if target in trail:
        return target.name
    module, name = target
    statements = module.definitions[name]
    used = sorted({reference.name for statement in statements for reference in statement.references})
    return (
        tuple(ast.dump(part) for statement in statements for part in statement.parts),
        tuple(_fingerprint(closure, Symbol(module, other), (*trail, target)) for other in used),
    )

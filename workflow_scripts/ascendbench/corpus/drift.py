"""What another release of an engine has made of a task's kernel. Comments, layout and tuning do not count."""

from __future__ import annotations

import ast
import difflib
import functools
import re
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from ascendbench.corpus.spec import UpstreamPin
from ascendbench.corpus.vendoring import scopes
from ascendbench.corpus.vendoring.archives import Archive
from ascendbench.corpus.vendoring.modules import Module
from ascendbench.errors import TabError

State = Literal["same", "changed", "gone", "unreadable"]
# Names such as `_fwd_kernel` are everywhere. One in another file must share this much of its lines.
_LIKENESS = 0.4


class Drift(NamedTuple):
    state: State
    detail: str = ""


class _Function(NamedTuple):
    path: str
    name: str
    # Its parameters and statements, as Python would write them.
    lines: tuple[str, ...]
    names: frozenset[str]


class EngineKernels:
    """The Triton functions of one release."""

    def __init__(self, archive: Path, package: str) -> None:
        self._named: dict[str, list[_Function]] = defaultdict(list)
        # The files that need a later Python than this one.
        self._unreadable: dict[str, bytes] = {}
        with Archive(archive) as opened:
            paths = sorted(path for path in opened.paths if path.startswith(f"{package}/"))
            if not paths:
                raise TabError(f"{archive} holds no package {package}.")
            for path in paths:
                source = opened.read(path)
                if b"jit" in source and b"triton" in source:
                    self._add(path, source)

    def _add(self, path: str, source: bytes) -> None:
        try:
            nodes = ast.walk(Module(path, source).tree)
        except TabError:
            self._unreadable[path] = source
            return
        for node in nodes:
            if isinstance(node, ast.FunctionDef) and scopes.is_jit(node):
                self._named[node.name].append(_function(path, node))

    def drift_of(self, pin: UpstreamPin, pinned: EngineKernels) -> Drift:
        before = pinned._nearest(pin.kernel, pin.path)
        if before is None:
            raise TabError(f"{pin.package} {pin.version} has no kernel {pin.kernel}.")
        now = self._successor(before)
        if now is None:
            defines = re.compile(rf"def {pin.kernel}\b".encode()).search
            path = next((path for path, source in self._unreadable.items() if defines(source)), None)
            return Drift("unreadable", f"this Python cannot parse {path}") if path else Drift("gone")
        old, new = pinned._helpers(before), self._helpers(now)
        changed = [] if now.lines == before.lines else [pin.kernel]
        changed += sorted(name for name in old.keys() & new.keys() if old[name] != new[name])
        details = [f"in {', '.join(changed)}"] if changed else []
        if (now.path, now.name) != (before.path, before.name):
            details.append(f"now {now.path}:{now.name}")
        return Drift("changed" if changed else "same", "; ".join(details))

    def _successor(self, before: _Function) -> _Function | None:
        """In its place; or else of its name and like it; or else just the same under another name."""
        named = self._named.get(before.name, [])
        likeness = functools.partial(_likeness, before)
        file = PurePosixPath(before.path).name
        for candidates in (
            [item for item in named if item.path == before.path],
            [item for item in named if likeness(item) >= _LIKENESS or PurePosixPath(item.path).name == file],
            [item for items in self._named.values() for item in items if item.lines == before.lines],
        ):
            if candidates:
                return max(candidates, key=likeness)
        return None

    def _nearest(self, name: str, path: str) -> _Function | None:
        """The function of that name whose file is closest to `path`."""

        def shared_parts(function: _Function) -> int:
            pairs = enumerate(zip(function.path.split("/"), path.split("/"), strict=False))
            return next((depth for depth, (one, other) in pairs if one != other), len(path))

        return max(self._named.get(name, []), key=shared_parts, default=None)

    def _helpers(self, kernel: _Function) -> dict[str, tuple[str, ...]]:
        found, pending = {}, [kernel]
        while pending:
            caller = pending.pop()
            for name in sorted(caller.names - {kernel.name}):
                if name not in found and (helper := self._nearest(name, caller.path)):
                    found[name] = helper.lines
                    pending.append(helper)
        return found


def _function(path: str, node: ast.FunctionDef) -> _Function:
    body = node.body[1:] if ast.get_docstring(node) else node.body
    text = "\n".join(map(ast.unparse, [node.args, *body]))
    callees = (part.func for part in ast.walk(node) if isinstance(part, ast.Call))
    names = frozenset(callee.id for callee in callees if isinstance(callee, ast.Name))
    return _Function(path, node.name, tuple(text.splitlines()), names)


def _likeness(one: _Function, other: _Function) -> float:
    first, second = ([line.strip() for line in function.lines] for function in (one, other))
    return difflib.SequenceMatcher(None, first, second, autojunk=False).ratio()

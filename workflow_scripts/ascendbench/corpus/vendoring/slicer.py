"""Makes a slice, and checks the two promises that it carries."""

from __future__ import annotations

import ast
from collections import defaultdict
from pathlib import Path
from typing import Literal

from ascendbench.common.files import digest
from ascendbench.common.models import Model
from ascendbench.corpus.spec import UpstreamPin
from ascendbench.corpus.vendoring import scopes
from ascendbench.corpus.vendoring.archives import Archive
from ascendbench.corpus.vendoring.closure import Closure
from ascendbench.corpus.vendoring.modules import stays
from ascendbench.corpus.vendoring.rendering import render
from ascendbench.errors import HarnessFault, TabError


class Slice(Model):
    schema_version: Literal[1] = 1
    # The text of a self-contained kernel.py.
    source: str
    # SHA-256 of each Triton function's upstream lines, decorators included, without the last line end.
    # A function that is defined in several branches has one digest over all its variants.
    kernel_hashes: dict[str, str]
    # SHA-256 of each upstream file that the slice draws on.
    files: dict[str, str]


def vendor(pin: UpstreamPin, archive: Path) -> Slice:
    with Archive(archive) as opened:
        closure = Closure(pin, opened)
    upstream = {
        module: kept for module, kept in closure.statements.items() if module is not closure.stand_ins
    }
    kernels = defaultdict(list)
    for module, statements in upstream.items():
        for statement in statements:
            for kernel in statement.kernels:
                kernels[kernel.name].append(module.text(kernel))
    if pin.kernel not in kernels:
        raise TabError(f"{pin.kernel} in {pin.path} is not a @triton.jit function.")
    source = render(pin, closure)
    _check(source, kernels)
    return Slice(
        source=source,
        kernel_hashes={name: digest(*texts) for name, texts in sorted(kernels.items())},
        files={module.path: digest(module.source) for module in sorted(upstream, key=lambda m: m.path)},
    )


def _check(source: str, kernels: dict[str, list[bytes]]) -> None:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, scopes.Import) and not stays(node):
            raise HarnessFault(f"The slice is not self-contained: it has `{ast.unparse(node)}`.")
    for name, texts in kernels.items():
        if not all(text.decode() in source for text in texts):
            raise HarnessFault(f"The slice does not hold {name} byte for byte as upstream has it.")

"""Native operators, which only a card's build registers. Asking for one is `OutOfReach`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from ascendbench.errors import OutOfReach
from ascendbench.stand_ins.partial import is_within

# Those that torch_npu fills.
_NAMESPACES = ("torch.ops.npu", "torch.ops.atb")


class NativeOperator(OutOfReach, AttributeError):
    """`hasattr` still says that the operator is not there."""


class NativeLibrary(OutOfReach, OSError):
    """As torch's own error, for code that catches that."""


def install(unavailable: Sequence[str]) -> None:
    namespace_type: Any = torch._ops._OpNamespace
    find_operator, load_library = namespace_type.__getattr__, torch.ops.load_library

    def operator(namespace: Any, name: str) -> Any:
        try:
            return find_operator(namespace, name)
        except AttributeError:
            whole = f"torch.ops.{namespace.name}.{name}"
            if name.startswith("__") or not is_within(whole, [*_NAMESPACES, *unavailable]):
                raise
        raise NativeOperator(f"It needs the native operator {whole}, which only runs on a card.")

    def library(path: Any) -> None:
        try:
            load_library(path)
        except OSError as error:
            raise NativeLibrary(f"It needs the native library {path}, which does not load here.") from error

    namespace_type.__getattr__ = operator
    torch.ops.load_library = library  # type: ignore[method-assign]

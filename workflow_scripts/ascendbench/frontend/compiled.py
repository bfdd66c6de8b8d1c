"""Stands for a compiled kernel in Triton's JIT, and sends each of its launches to the current `Device`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import torch

from ascendbench.fake_device import capturing
from ascendbench.frontend import current
from ascendbench.schemas.kernel import Kernel, Setting, setting

# The stream, the function, two kinds of metadata and two hooks.
_BEFORE_THE_ARGUMENTS = 6

Constants = dict[tuple[int, ...], Any]


class Compiled:
    function = packed_metadata = None
    n_regs = 32
    n_spills = 0
    n_max_threads = 1024

    def __init__(
        self, source: Any, ttir: str, changed_options: dict[str, Setting], options: Any, constants: Constants
    ) -> None:
        self.src = source
        self.name = source.fn.__name__
        self.asm = {"ttir": ttir}
        self.metadata = SimpleNamespace(**{**vars(options), "name": self.name, "shared": 1})
        self._leaves = list(_leaves(source, constants))
        constexprs = [parameter for parameter in source.fn.params if parameter.is_constexpr]
        self.kernel = Kernel(
            name=self.name,
            ttir=ttir,
            parameters=[name for leaf in self._leaves for name in leaf.names()],
            constexprs={parameter.name: setting(constants.get((parameter.num,))) for parameter in constexprs},
            options=changed_options,
        )

    def _init_handles(self) -> None:
        """There is no binary to load."""

    def launch_metadata(self, *_: Any) -> None:
        return None

    def run(self, x: int, y: int, z: int, *rest: Any) -> None:
        self[x, y, z](*rest[_BEFORE_THE_ARGUMENTS:])

    def __getitem__(self, grid: tuple[int, ...]) -> Any:
        def launch(*arguments: Any, stream: Any = None) -> None:
            values = [value for leaf in self._leaves for value in leaf.values(arguments)]
            x, y, z = (extent.__index__() for extent in (*grid, 1, 1)[:3])
            capturing.launch(current.devices[-1], self.kernel, (x, y, z), values)

        return launch


@dataclass(frozen=True)
class _Leaf:
    """An argument of a launch, or a part of one that is a tuple, which is not compiled in."""

    position: int
    path: tuple[int, ...]
    parameter: str
    kind: str

    @property
    def is_descriptor(self) -> bool:
        """Without TMA, a tensor descriptor made on the host is passed as its base and its fields."""
        return self.kind.startswith("tensordesc")

    def names(self) -> list[str]:
        name = self.parameter + "".join(f"[{step}]" for step in self.path)
        if not self.is_descriptor:
            return [name]
        rank = self.kind.count(",") + 1
        fields = [f"{name}.{field}[{axis}]" for field in ("shape", "strides") for axis in range(rank)]
        return [name, *fields, f"{name}.padding", *fields]

    def values(self, arguments: Sequence[Any]) -> list[Any]:
        value = arguments[self.position]
        for step in self.path:
            value = value[step]
        if not self.is_descriptor:
            return [_plain(value)]
        fields = [*value.shape, *value.strides]
        return [_plain(value.base), *fields, value.padding == "nan", *fields]


def _leaves(source: Any, constants: Constants) -> Iterator[_Leaf]:
    # Triton 3.2 launches without the constexprs, and 3.6 passes all. Its signature says which.
    passed = [parameter for parameter in source.fn.params if parameter.name in source.signature]
    for position, parameter in enumerate(passed):
        for path, kind in _paths(source.signature[parameter.name]):
            if (parameter.num, *path) not in constants:
                yield _Leaf(position, path, parameter.name, kind)


def _paths(kind: Any) -> list[tuple[tuple[int, ...], str]]:
    if isinstance(kind, tuple):
        return [((index, *path), leaf) for index, item in enumerate(kind) for path, leaf in _paths(item)]
    return [((), kind)]


def _plain(value: Any) -> Any:
    if isinstance(value, torch.Tensor | int | float):
        return value
    # `triton.reinterpret` wraps a tensor to give it another dtype.
    if isinstance(base := getattr(value, "base", None), torch.Tensor):
        return base
    if hasattr(value, "data_ptr"):
        return value.data_ptr()
    return value.item() if hasattr(value, "item") else value

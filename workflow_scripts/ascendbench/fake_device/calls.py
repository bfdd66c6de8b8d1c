"""One call of a torch function, on its way from host code to the CPU."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from ascendbench.fake_device import sides


@dataclass
class Call:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    # The side that host code named for the result, if it named one. The arguments name only the CPU.
    to_host: bool | None = None

    @property
    def spelling(self) -> str:
        """Its name as written, without an overload's suffix. It tells `sub_` from `sub`."""
        return getattr(self.function, "__name__", "").partition(".")[0]

    @property
    def name(self) -> str:
        """The same for a function, a method, an operator and an overload: `sub` for `__sub__` and `sub_`."""
        return self.spelling.strip("_")

    def tensors(self) -> list[torch.Tensor]:
        return sides.tensors_in((self.args, self.kwargs))

    def involves_card(self) -> bool:
        return self.to_host is False or not all(map(sides.is_on_host, self.tensors()))

    def run(self) -> Any:
        return self.function(*self.args, **self.kwargs)

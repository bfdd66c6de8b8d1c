"""Compiles a trace's TTIR with the node's Triton, so that no Python of the port's is needed to launch it."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import torch

from ascendbench.device.plan import MARKER
from ascendbench.errors import HarnessFault
from ascendbench.executor.addresses import locate
from ascendbench.frontend.adapters.base import Adapter
from ascendbench.frontend.adapters.choice import ascend_adapter
from ascendbench.schemas.kernel import Kernel
from ascendbench.toolchain.flags import safe_options
from ascendbench.toolchain.sites import number_sites
from ascendbench.ttir.effects import uses_addresses
from ascendbench.ttir.parser import parse
from ascendbench.ttir.types import Type

MARKER_KERNEL = Kernel(
    name=MARKER,
    parameters=["flag"],
    ttir=f"""module {{
  tt.func public @{MARKER}(%arg0: !tt.ptr<i32>) attributes {{noinline = false}} {{
    %one = arith.constant 1 : i32
    tt.store %arg0, %one : !tt.ptr<i32>
    tt.return
  }}
}}
""",
)
_TYPE_NAMES = {"f16": "fp16", "f32": "fp32", "f64": "fp64", "f8E4M3FN": "fp8e4nv", "f8E5M2": "fp8e5"}
_LARGEST_BUFFER = 1 << 40


class Binary:
    def __init__(
        self, kernel: Kernel, all_blocks_parallel: bool = False, adapter: Adapter | None = None
    ) -> None:
        """The default adapter is that of this Python's triton-ascend."""
        module = parse(kernel.ttir)
        self.uses_addresses = uses_addresses(module)
        if self.uses_addresses and _holds_an_address(kernel.ttir):
            raise HarnessFault(f"{kernel.name} has a data_ptr() compiled in. Pass it as a run-time argument.")
        self._types = [value.type for value in module.entry.parameters]
        lifted = "1" if all_blocks_parallel else "0"
        # Both the compiler and the launcher read this variable. The comment puts it in the cache's key.
        os.environ["TRITON_ALL_BLOCKS_PARALLEL"] = lifted
        ttir, _ = number_sites(kernel.ttir)
        with tempfile.TemporaryDirectory(prefix="tab-") as folder:
            path = Path(folder, "kernel.ttir")
            path.write_text(f"{ttir}\n// all blocks parallel: {lifted}\n", "utf-8")
            types = [_type_name(kind) for kind in self._types]
            self.compiled = (adapter or ascend_adapter()).binary(path, safe_options(kernel.options), types)
        # This loads the binary, which fails if it needs more than the card has.
        self.compiled[1, 1, 1]

    def launch(self, grid: tuple[int, int, int], arguments: Sequence[torch.Tensor | int | float]) -> None:
        self.compiled[grid](*(_fitted(*pair) for pair in zip(self._types, arguments, strict=True)))


def _holds_an_address(ttir: str) -> bool:
    places = (locate(int(number)) for number in re.findall(r"\b\d{14,19}\b", ttir))
    return any(slot > 0 and 0 <= offset < _LARGEST_BUFFER for slot, offset in places)


def _type_name(kind: Type) -> str:
    return f"*{_type_name(kind.pointee)}" if kind.pointee else _TYPE_NAMES.get(kind.element, kind.element)


def _fitted(kind: Type, argument: torch.Tensor | int | float) -> torch.Tensor | int | float:
    """TTIR's integers have no sign, and the launcher takes them as signed."""
    if isinstance(argument, int) and kind.is_integer and kind.bits > 1:
        half = 1 << (kind.bits - 1)
        return (argument + half) % (2 * half) - half
    return argument

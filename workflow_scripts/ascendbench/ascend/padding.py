"""Do lanes that a load masks off, with no `other`, reach what the kernel stores?

triton-ascend 3.2.0 fills them with zero, and some later builds leave what was there. So the launch is run
again with other bytes in those lanes, and the stores are compared.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import torch

from ascendbench.executor.addresses import Pointer
from ascendbench.executor.counts import Counts
from ascendbench.executor.launch import Argument, Grid, Options, Result, bind, launch, writable_memory
from ascendbench.executor.program import compile_ttir
from ascendbench.frontend.bare_loads import LOAD
from ascendbench.schemas.findings import FindingError
from ascendbench.schemas.kernel import Kernel
from ascendbench.ttir.ir import Op
from ascendbench.ttir.parser import parse

# NaN or -1, which survives a product with zero; and a large finite number, which `max` does not pass over.
_LEFTOVERS = (0xFF, 0x7B)
_OTHER = re.compile(r"(= tt\.load %[^\s,]+, %[^\s,]+), %[^\s,]+")


def launch_probing_padding(
    kernel: Kernel,
    grid: Grid,
    arguments: Sequence[Argument],
    tables: Mapping[int, Pointer] | None,
    options: Options,
) -> Result:
    """As `launch`, with a warning for each load whose masked-off lanes matter. The probes leave no mark."""
    if not kernel.bare_loads:
        return launch(kernel.ttir, grid, arguments, tables, options)
    program = compile_ttir(kernel.ttir)
    memory = writable_memory(program, bind(program, arguments, tables))
    before = [item.clone() for item in memory]
    result = launch(kernel.ttir, grid, arguments, tables, options)
    # Leftovers in a loop's bound can make it endless.
    quiet = Options(seconds=2 + 20 * result.seconds, programs=options.programs, waives=options.waives)
    suspects = _suspects(kernel, result.counts)
    if not suspects:
        return result
    after = [item.clone() for item in memory]

    def matter(numbers: Collection[int]) -> bool:
        ttir = _without_other(kernel.ttir, numbers)
        for byte in _LEFTOVERS:
            _restore(memory, before)
            try:
                launch(ttir, grid, arguments, tables, replace(quiet, padding=byte))
            except FindingError:
                return True
            if not all(map(torch.equal, memory, after)):
                return True
        return False

    try:
        # One build clears most kernels. Only a guilty one needs a build for each load.
        if matter(kernel.bare_loads):
            message = (
                "lanes that this load masks off reach what the kernel stores. They are zero in triton-ascend "
                "3.2.0, but leftovers in some later builds. Give the load `other=`."
            )
            guilty = (op for number, op in suspects.items() if matter([number]))
            result.warnings += [op.finding("masked_lanes", message, warning=True) for op in guilty]
    finally:
        _restore(memory, after)
    return result


def _suspects(kernel: Kernel, counts: Counts) -> dict[int, Op]:
    """The loads with no `other` that did mask lanes off, by their number among all loads."""
    loads = (op for op in parse(kernel.ttir).walk() if op.name == "tt.load")
    return {
        number: op
        for number, op in enumerate(loads)
        if number in kernel.bare_loads and counts.lanes(op) < counts.executions[op] * op.result.type.size
    }


def _restore(memory: list[torch.Tensor], contents: list[torch.Tensor]) -> None:
    for item, content in zip(memory, contents, strict=True):
        item.copy_(content)


def _without_other(ttir: str, numbers: Collection[int]) -> str:
    for number, load in reversed(list(enumerate(LOAD.finditer(ttir)))):
        if number in numbers:
            ttir = ttir[: load.start()] + _OTHER.sub(r"\1", load[0]) + ttir[load.end() :]
    return ttir

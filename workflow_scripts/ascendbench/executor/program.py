"""From TTIR to a loaded native function that runs one program of the grid."""

from __future__ import annotations

import ctypes
import functools
from dataclasses import dataclass

import ascendbench.executor.ops  # noqa: F401 (fills the table of rules)
from ascendbench.executor.build import build_kernel
from ascendbench.executor.code import Unsupported, require
from ascendbench.executor.lowering import MALFORMED, Lowered, Lowering, UnsupportedOp
from ascendbench.executor.ops.control import inline
from ascendbench.executor.ops.scalars import from_bits
from ascendbench.executor.wrapping import WrapChecking
from ascendbench.ttir.effects import Reach, reads, writes
from ascendbench.ttir.ir import Block, Module, Op
from ascendbench.ttir.parser import parse


@dataclass(frozen=True)
class Source:
    text: str
    arena_bytes: int
    sites: list[Op]
    blocks: list[Block]
    has_barrier: bool
    follows_stores: bool


@dataclass(frozen=True)
class Program:
    module: Module
    source: Source
    library: ctypes.CDLL
    reads: Reach
    writes: Reach


def lower(module: Module, check_wraps: bool = False) -> Source:
    low = WrapChecking(module) if check_wraps else Lowering(module)
    try:
        arguments: list[Lowered] = []
        for position, parameter in enumerate(module.entry.parameters):
            require(not parameter.type.shape and not parameter.type.is_block_pointer)
            arguments.append(
                low.code.scalar(parameter.type, from_bits(parameter.type, f"launch->arguments[{position}]"))
            )
        inline(low, module.entry, arguments)
        text, arena_bytes = low.code.finish()
        return Source(text, arena_bytes, low.sites, low.blocks, low.has_barrier, low.follows_stores)
    except Unsupported as error:
        raise UnsupportedOp(str(error)) from None
    except MALFORMED as error:
        raise UnsupportedOp(f"the form of the function {module.entry.name[:80]}") from error


@functools.lru_cache(maxsize=256)
def compile_ttir(ttir: str, check_wraps: bool = False) -> Program:
    module = parse(ttir)
    source = lower(module, check_wraps)
    return Program(module, source, build_kernel(source.text), reads(module), writes(module))

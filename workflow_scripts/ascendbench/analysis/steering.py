"""Which of a kernel's reads steer it: they decide a loop, a branch, an address or a mask.

What any other read gives cannot change the work that a launch does.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import NamedTuple

from ascendbench.ttir.effects import WRITES, Reach, arguments_behind, ingredients, mask_of
from ascendbench.ttir.ir import Module, Op, Value
from ascendbench.ttir.parser import parse

# By op: how many of its first operands decide where the program goes.
_DECIDING = {"scf.for": 3, "scf.if": 1, "scf.condition": 1, "cf.cond_br": 1, "tt.assert": 1}


class Steering(NamedTuple):
    reach: Reach
    # Whether it may read what the same launch has written.
    follows_a_write: bool


@functools.lru_cache(maxsize=256)
def steering_reads(ttir: str) -> list[Steering]:
    module = parse(ttir)
    deciding = ingredients(module, [value for op in module.walk() for value in _deciders(op)])
    found, written = [], set[int]()
    for op in filter(_is_access, module.walk()):
        reach = _reach_of(module, op)
        # A lock is free again when a program ends, so each program finds it as the first did.
        if op.name in WRITES and op.name != "tt.atomic_cas":
            written |= reach.arguments
        if deciding.intersection(op.results):
            found.append(Steering(reach, not written.isdisjoint(reach.arguments)))
    return found


def _is_access(op: Op) -> bool:
    if op.regions or not op.operands or not op.operands[0].type.pointee:
        return False
    gives_data = any(not result.type.pointee for result in op.results)
    return op.name in WRITES or (gives_data and op.name not in ("tt.ptr_to_int", "arith.cmpi"))


def _deciders(op: Op) -> Iterator[Value]:
    yield from op.operands[: _DECIDING.get(op.name, 0)]
    if op.name in ("tt.load", *WRITES):
        yield from filter(None, (op.operands[0], mask_of(op)))
    elif _is_access(op):
        yield from op.operands


def _reach_of(module: Module, access: Op) -> Reach:
    producers = (value.producer for value in ingredients(module, access.operands[:1]))
    through_addresses = any(op and op.name == "tt.int_to_ptr" for op in producers)
    return Reach(arguments_behind(module, access), through_addresses)

"""How values flow through a kernel: which arguments it may write through, and with what."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ascendbench.ttir.ir import Module, Op, Value

WRITES = ("tt.store", "tt.atomic_rmw", "tt.atomic_cas", "tt.descriptor_store", "tt.index_put")


@dataclass(frozen=True)
class Reach:
    """The arguments through which a kernel may read, or those through which it may write."""

    arguments: frozenset[int]
    # True when it does so through an address that it loaded or was given as an integer.
    through_addresses: bool


def uses_addresses(module: Module) -> bool:
    return any(op.name == "tt.int_to_ptr" for op in module.walk())


def writes(module: Module) -> Reach:
    return _reach(module, [op.operands[0] for op in module.walk() if op.name in WRITES and op.operands])


def reads(module: Module) -> Reach:
    return _reach(module, [value for op in _readers(module) for value in op.operands if value.type.pointee])


def arguments_behind(module: Module, access: Op) -> frozenset[int]:
    """The positions of the arguments that this load, store or atomic may go through."""
    return _reach(module, access.operands[:1]).arguments


def mask_of(access: Op) -> Value | None:
    position = {"tt.load": 1, "tt.store": 2, "tt.atomic_rmw": 2}.get(access.name, len(access.operands))
    return next(iter(access.operands[position:]), None)


def first_reader(module: Module, position: int) -> Op | None:
    """The first op that may read through this argument."""
    return next((op for op in _readers(module) if position in arguments_behind(module, op)), None)


def _readers(module: Module) -> Iterator[Op]:
    """Whatever takes a pointer and gives something else has read through it, as loads and atomics do."""
    for op in module.walk():
        gives_data = op.results and not op.regions and not op.results[0].type.pointee
        if gives_data and op.name not in ("tt.ptr_to_int", "arith.cmpi"):
            yield op


def _reach(module: Module, pointers: list[Value]) -> Reach:
    """Follows each pointer back to where it came from. It may overstate, never understate."""
    reached = _reached(pointers, _pointer_sources(module))
    through_addresses = any(value.producer and value.producer.name == "tt.int_to_ptr" for value in reached)
    if through_addresses:
        reached |= {op.operands[0] for op in module.walk() if op.name == "tt.ptr_to_int" and op.operands}
    parameters = enumerate(module.entry.parameters)
    return Reach(frozenset(index for index, value in parameters if value in reached), through_addresses)


def in_place_updates(module: Module) -> set[tuple[int, int]]:
    """(written, read) wherever an argument is written with a value made from what an argument held."""
    pointers = _pointer_sources(module)
    values = _sources(module, module.walk())

    def arguments(op: Op) -> set[int]:
        reached = _reached(op.operands[:1], pointers)
        return {index for index, value in enumerate(module.entry.parameters) if value in reached}

    stored: set[int] = set()
    updates: set[tuple[int, int]] = set()
    held: dict[Value, set[int]] = {}
    for op in module.walk():
        if op.name == "tt.load":
            # What the kernel stored itself is scratch, and the same in every run.
            held[op.result] = arguments(op) - stored
        elif op.name == "tt.atomic_rmw" and op.words[:1] in (["add"], ["fadd"], ["xor"]):
            updates |= {(index, index) for index in arguments(op)}
        elif op.name == "tt.store":
            read = {index for value in _reached(op.operands[1:2], values) for index in held.get(value, ())}
            updates |= {(written, index) for written in arguments(op) for index in read}
            stored |= arguments(op)
    return updates


def _reached(start: list[Value], sources: dict[Value, list[Value]]) -> set[Value]:
    pending, reached = list(start), set()
    while pending:
        value = pending.pop()
        if value not in reached:
            reached.add(value)
            pending += sources.get(value, [])
    return reached


def _sources(module: Module, ops: Iterable[Op]) -> dict[Value, list[Value]]:
    sources: dict[Value, list[Value]] = {}
    for op in ops:
        for target, source in _flows(module, op):
            sources.setdefault(target, []).append(source)
    return sources


def _pointer_sources(module: Module) -> dict[Value, list[Value]]:
    return {
        target: [source for source in sources if source.type.pointee]
        for target, sources in _sources(module, module.walk()).items()
        if target.type.pointee
    }


def _flows(module: Module, op: Op) -> list[tuple[Value, Value]]:
    """(target, source) for each value that `op` hands on."""
    exits = [block.ops[-1].operands for region in op.regions for block in region if block.ops]
    groups: list[tuple[list[Value], list[Value]]] = [
        (block.arguments, passed) for block, passed in op.successors
    ]
    if op.name == "tt.call" and op.words and (callee := module.functions.get(op.words[0])):
        groups.append((callee.parameters, op.operands))
        groups += [(op.results, block.ops[-1].operands) for block in callee.body if block.ops]
    elif op.regions:
        # Carried values are the tail of each list: loop bounds and conditions come first.
        targets = [op.results, *(region[0].arguments for region in op.regions)]
        groups += [(target[::-1], source[::-1]) for target in targets for source in (op.operands, *exits)]
    else:
        groups += [([result], [operand]) for result in op.results for operand in op.operands]
    return [pair for targets, passed in groups for pair in zip(targets, passed, strict=False)]


def ingredients(module: Module, values: list[Value]) -> set[Value]:
    """These values and all that they are computed from, back to what loads gave but not their addresses."""
    return _reached(values, _sources(module, (op for op in module.walk() if op.name != "tt.load")))

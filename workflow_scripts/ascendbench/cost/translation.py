"""Turns one core's function into code for the machine, which follows its loops and emits its steps."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ascendbench.cost import scalars, tiles, views
from ascendbench.cost.assembly import UNKNOWN, Number, Opcode, Register
from ascendbench.cost.errors import Unpriceable
from ascendbench.cost.steps import PIPES, Action, Cause, Emitter, Pipe, Step
from ascendbench.cost.views import View
from ascendbench.executor.addresses import address
from ascendbench.toolchain.hivm import Body, Node

Value = Number | View
# Before a kernel's own parameters come a base address, a lock and the workspace.
HIDDEN_PARAMETERS = 3
_FREE = ("annotation.mark", "memref.dealloc", "func.return", "scf.yield", "scf.condition")
_VIEWING = ("memref.", "hivm.hir.bitcast", "builtin.unrealized_conversion_cast")
_TRANSFERS = ("load", "store", "nd2nz", "nz2nd", "fixpipe", "copy")
# Each kind of element that the machine can read, by its number there.
_READABLE = ("i1", "i8", "i16", "i32", "i64", "f32")
# Among the groups of its operands.
_FLAGS_OF_A_PRODUCT = 7


class Guess(NamedTuple):
    """A register for how often a loop or a branch enters its body, should the vector unit decide that."""

    register: int
    op: str
    site: int | None


@dataclass(frozen=True)
class CoreCode:
    is_cube: bool
    instructions: np.ndarray
    registers: np.ndarray
    steps: list[Step]
    # The register of the program's number, and those of the kernel's parameters and the grid's extents.
    program: int
    parameters: list[int]
    guesses: list[Guess]


def translate(function: Node, functions: Mapping[str, Node], copies: int) -> CoreCode:
    """`copies` counts the cores that run this function for one program."""
    translator = _Translator(functions, copies)
    code = translator.code
    (body,) = function.regions
    parameters = [code.register() for _ in body.arguments[HIDDEN_PARAMETERS:]]
    arguments: list[Value] = []
    words: list[Number] = [UNKNOWN, address(0), address(0), *parameters]
    for (_, kind), given in zip(body.arguments, words, strict=True):
        found = View("gm", "", given, (), (), len(arguments) - HIDDEN_PARAMETERS)
        arguments.append(views.typed(kind, found) if views.is_memref(kind) else given)
    translator.out.site = function.site
    translator.out.work(Pipe.scalar, "issue", "start", {"program": 1})
    translator.run(body, arguments)
    return CoreCode(
        function.word("func_core_type") == "AIC",
        np.array(code.instructions, np.int32),
        np.array(code.registers),
        translator.out.steps,
        translator.program.index,
        [register.index for register in parameters],
        translator.guesses,
    )


def _parts(value: Value) -> list[Number]:
    return value.parts if isinstance(value, View) else [value]


class _Translator:
    def __init__(self, functions: Mapping[str, Node], copies: int) -> None:
        self.out = Emitter()
        self.code = self.out.code
        self.guesses: list[Guess] = []
        self.program = self.code.register()
        self._functions = functions
        self._copies = copies
        # Which half of L0 is next.
        self._half = self.code.register(0)
        self._values: dict[str, Value] = {}
        # Within a function of the 950's vector unit: the count of its instructions, which is all that
        # matters.
        self._vector_ops: Register | None = None

    def run(self, body: Body, arguments: list[Value]) -> list[Value]:
        """Returns what the body hands on."""
        self._values.update(zip((name for name, _ in body.arguments), arguments, strict=True))
        for op in body.ops:
            self.out.site = op.site or self.out.site
            given = self._op(op, [self._values[name] for name in op.operands]) or []
            unknown = [views.typed(kind) if views.is_memref(kind) else UNKNOWN for kind in op.types]
            self._values.update(zip(op.results, given or unknown, strict=True))
        self.out.settle()
        return [self._values[name] for op in body.ops[-1:] for name in op.operands]

    def _owe(self, cycles: float) -> None:
        if cycles and self._vector_ops is None:
            self.out.owe("scalar", cycles)

    def _op(self, op: Node, operands: list[Value]) -> list[Value] | None:
        """Results that it does not give are unknown."""
        numbers = [value for value in operands if not isinstance(value, View)]
        memrefs = [value for value in operands if isinstance(value, View)]
        if op.name in _FREE:
            return None
        if op.name == "arith.constant":
            return [scalars.constant(op)]
        if op.regions or op.name == "func.call":
            return self._control(op, operands, numbers)
        if op.name == "arith.select":
            self._owe(1)
            pairs = zip(_parts(operands[1]), _parts(operands[2]), strict=True)
            parts = [self.code.select(numbers[0], first, second) for first, second in pairs]
            return [memrefs[0].with_parts(parts) if memrefs else parts[0]]
        if op.name.startswith(("arith.", "math.", "affine.")) and len(op.results) == 1 and not memrefs:
            value, cycles = scalars.arithmetic(self.code, op, numbers)
            self._owe(cycles)
            return [value]
        if self._vector_ops is not None:
            instructions = 1 if op.name.startswith("ave.") else 0
            self.code.assign(self._vector_ops, self._vector_ops + instructions)
            return None
        if op.name == "memref.load":
            return self._access(op, memrefs[0], numbers)
        if op.name == "memref.store":
            _, *indices = numbers
            return self._access(op, memrefs[0], indices)
        if op.name.startswith(_VIEWING) and memrefs and op.results:
            return self._viewed(op, memrefs[0], numbers)
        return self._instruction(op, numbers, memrefs)

    def _viewed(self, op: Node, source: View, numbers: list[Number]) -> list[Value] | None:
        if op.name == "memref.dim" and not isinstance(numbers[0], Register):
            return [source.sizes[int(numbers[0])]]
        if op.name == "memref.extract_aligned_pointer_as_index":
            return [source.address]
        if op.name == "memref.extract_strided_metadata":
            return [views.typed(op.types[0], source), 0, *source.sizes, *source.strides]
        return [views.derived(self.code, op, source, numbers)] if views.is_memref(op.types[0]) else None

    def _access(self, op: Node, memory: View, indices: list[Number]) -> list[Value] | None:
        """One element, by the scalar unit."""
        name = op.name.replace("memref.", "scalar ")
        if memory.space != "gm":
            self.out.work(Pipe.scalar, "scalar access", name, {"element": 1})
            return None
        place = memory.at(indices)
        misses = self.code.apply(Opcode.TOUCH, place)
        amounts = {"element": 1, "miss": misses}
        size = misses * tiles.SCALAR_LINE_BYTES
        self.out.access(Pipe.scalar, "scalar access", name, amounts, replace(memory, address=place), size)
        if op.results and memory.element in _READABLE:
            return [self.code.apply(Opcode.LOAD, place, _READABLE.index(memory.element))]
        return None

    def _instruction(self, op: Node, numbers: list[Number], memrefs: list[View]) -> list[Value] | None:
        out = self.out
        name = op.name.removeprefix("hivm.hir.")
        known: dict[str, Number] = {
            "get_block_idx": self.program,
            "get_sub_block_idx": 0,
            "get_sub_block_num": self._copies,
        }
        if name in known:
            return [known[name]]
        if name == "pointer_cast":
            return [views.typed(op.types[0], View("", "", numbers[0], tuple(numbers[1:]), ()))]
        if name in ("set_flag", "wait_flag", "pipe_barrier", "sync_block_set", "sync_block_wait"):
            self._synchronise(op, name, numbers)
        elif name.endswith("madL1"):
            flags = [self._number(operand) for operand in op.groups()[_FLAGS_OF_A_PRODUCT]]
            tiles.matrix_product(out, memrefs[0], numbers[1:4], flags, self._half)
        elif name in _TRANSFERS and "gm" in (memrefs[0].space, memrefs[1].space):
            local, memory = sorted(memrefs[:2], key=lambda memref: memref.space == "gm")
            tiles.transfer(out, name, memory, local, self._copies)
        elif any(memref.space in ("cbuf", "cc") for memref in memrefs):
            tiles.within_core(out, name, memrefs[0] if memrefs[1:] else None, memrefs[-1])
        elif memrefs and (name == "copy" or name.startswith("v")):
            operands = (self._values[operand] for group in op.groups()[:2] for operand in group)
            tiles.vector(out, op, [value for value in operands if isinstance(value, View)] or memrefs)
        else:
            self._owe(1)
        return None

    def _number(self, name: str) -> Number:
        value = self._values[name]
        return UNKNOWN if isinstance(value, View) else value

    def _synchronise(self, op: Node, name: str, numbers: list[Number]) -> None:
        def pipe(key: str) -> Pipe:
            return PIPES.get(op.word(key), Pipe.scalar)

        static = op.word("static_event_id").removeprefix("EVENT_ID") or op.word("static_flag_id")
        flag: Number = 0
        if static:
            flag = int(static)
        elif numbers:
            flag = self.code.otherwise(numbers[0], 0)
        if name == "pipe_barrier":
            self.out.signal(Action.BARRIER, pipe("pipe"))
        elif name == "set_flag":
            self.out.signal(Action.SET_FLAG, pipe("set_pipe"), pipe("wait_pipe"), flag)
        elif name == "wait_flag":
            self.out.signal(Action.WAIT_FLAG, pipe("wait_pipe"), pipe("set_pipe"), flag)
        elif name == "sync_block_set":
            self.out.signal(Action.SEND, pipe("tpipe"), flag=flag)
        else:
            self.out.signal(Action.RECEIVE, pipe("pipe"), flag=flag)

    def _control(self, op: Node, operands: list[Value], numbers: list[Number]) -> list[Value] | None:
        if op.name == "scf.for":
            with self._because(_reason_for(op)):
                return self._for(op, numbers[:3], operands[3:])
        if op.name == "scf.if":
            return self._if(op, numbers[0])
        if op.name == "scf.while":
            return self._while(op, operands)
        if op.name == "func.call":
            return self._call(op, operands)
        if len(op.regions) == 1 and not op.regions[0].arguments:
            return self.run(op.regions[0], [])
        raise Unpriceable(f"its schedule has the op {op.name}")

    @contextmanager
    def _because(self, reason: Cause | None) -> Iterator[None]:
        self.out.settle()
        before = self.out.reason
        self.out.reason = before or reason
        yield
        self.out.reason = before

    def _variables(self, kinds: list[str], like: list[Value] | None = None) -> list[Value]:
        made: list[Value] = [
            views.variable(self.code, kind) if views.is_memref(kind) else self.code.register()
            for kind in kinds
        ]
        if like is not None:
            self._assign(made, like)
            for position, (new, old) in enumerate(zip(made, like, strict=True)):
                if isinstance(new, View) and isinstance(old, View):
                    made[position] = replace(new, origin=old.origin)
        return made

    def _assign(self, variables: list[Value], values: list[Value]) -> None:
        pairs = [
            (target, source)
            for variable, value in zip(variables, values, strict=True)
            for target, source in zip(_parts(variable), _parts(value), strict=True)
            if isinstance(target, Register) and target != source
        ]
        # A new value may be another variable's old one.
        staged = [self.code.apply(Opcode.MOVE, source) for _, source in pairs]
        for (target, _), value in zip(pairs, staged, strict=True):
            self.code.assign(target, value)

    def _guessed(self, op: Node, value: Number, most: float = math.inf) -> Number:
        """The value, or else a whole number whose mean is how often the executor entered this op's body."""
        code = self.code
        mean = code.register()
        # The fraction that earlier visits have left over. Starting at a half rounds to the nearest.
        spare = code.register(0.5)
        self.guesses.append(Guess(mean.index, op.name, op.site))
        # The compiler splits a pipelined loop in two: one over groups of trips, and one within a group.
        sizes = (node.word("multibuffer_unroll_factor") for node in op.walk())
        group = int(next(filter(None, sizes), 1))
        due = spare + code.least(mean / group if op.name == "scf.for" else mean, most)
        code.assign(spare, due - code.floor(due))
        return code.otherwise(value, code.floor(due))

    def _for(self, op: Node, bounds: list[Number], starts: list[Value]) -> list[Value]:
        code = self.code
        first, end, step = bounds
        carried = self._variables(op.types, starts)
        counter, left = code.register(), code.register()
        trips = code.ceiling(code.apply(Opcode.DIV, end - first, step))
        code.assign(counter, first)
        code.assign(left, self._guessed(op, trips, most=float(op.word("multibuffer_unroll_factor") or "inf")))
        with code.loop() as go_on_if:
            go_on_if(code.less(0, left))
            self._owe(2)
            self._assign(carried, self.run(op.regions[0], [counter, *carried]))
            code.assign(counter, counter + step)
            code.assign(left, left - 1)
        return carried

    def _while(self, op: Node, starts: list[Value]) -> list[Value]:
        code = self.code
        test, body = op.regions
        left = code.register()
        before = self._variables([kind for _, kind in test.arguments], starts)
        after = self._variables(op.types)
        code.assign(left, self._guessed(op, UNKNOWN))
        self.out.settle()
        with code.loop() as go_on_if:
            self._owe(2)
            condition, *forwarded = self.run(test, before)
            self._assign(after, forwarded)
            go_on_if(code.otherwise(_parts(condition)[0], code.less(0, left)))
            self._assign(before, self.run(body, after))
            code.assign(left, left - 1)
        return after

    def _if(self, op: Node, condition: Number) -> list[Value]:
        results = self._variables(op.types)
        if op.has("unlikely_condition"):
            condition = self.code.otherwise(condition, 0)
        else:
            condition = self._guessed(op, condition)
        holds = self.code.apply(Opcode.MOVE, condition)
        self._owe(1)
        copies = self._copies
        self._copies = 1 if op.has("limit_sub_block_id0") else copies
        for region, is_taken in zip(op.regions, (holds, 1 - holds), strict=False):
            if region.ops:
                with self.out.when(is_taken):
                    self._assign(results, self.run(region, []))
        self._copies = copies
        return results

    def _call(self, op: Node, arguments: list[Value]) -> list[Value] | None:
        callee = self._functions.get(op.word("callee"))
        if callee is None or not callee.regions[0].ops:
            self.out.owe("call")
            return None
        outer, count = self._values, self._vector_ops
        if count is None and any(node.name.startswith("ave.") for node in callee.walk()):
            self._vector_ops = self.code.register()
            self.code.assign(self._vector_ops, 0)
        self._values = {}
        results = self.run(callee.regions[0], arguments)
        if self._vector_ops is not None and count is None:
            self.out.owe("call")
            self.out.work(
                Pipe.vector, "vector", "vector function", {"plain": self._vector_ops}, "vector_start"
            )
        self._values, self._vector_ops = outer, count
        return results


def _reason_for(loop: Node) -> Cause | None:
    """The compiler makes loops for an access that is no strided block, and for what the vector unit lacks."""
    names = {op.name for op in loop.walk()}
    if loop.has("ExtractedLoadOrStore"):
        return "irregular access"
    is_scalar = not any(
        name.startswith(("hivm.", "scf.for", "scf.while", "memref.reinterpret_cast")) for name in names
    )
    return "element loop" if is_scalar and "memref.store" in names else None

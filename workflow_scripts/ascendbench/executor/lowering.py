"""Walks a module and hands each op to its entry in the table that `ops/` fills."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from ascendbench.errors import HarnessFault
from ascendbench.executor.code import Code, Tile, Unsupported, require
from ascendbench.executor.effort import units_of
from ascendbench.executor.linearity import LINEAR, Linearity
from ascendbench.executor.separation import Separation
from ascendbench.ttir.ir import Block, Module, Op, Value
from ascendbench.ttir.types import Type

# A tile that several ops use, or that a loop uses, is computed again for each if it costs at most this.
RECOMPUTED_COST = 12
# Bounds the recursion that writes out one fused loop.
FUSED_COST = 100


@dataclass
class BlockPointer:
    type: Type
    # The base address, then the shape, the strides and the offsets, all as i64 scalars.
    parts: list[Tile]

    @staticmethod
    def count_parts(rank: int) -> int:
        return 1 + 3 * rank


Lowered = Tile | BlockPointer
Rule = Callable[["Lowering", Op], None]
RULES: dict[str, Rule] = {}


def lowers(*names: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(names, rule))
        return rule

    return register


class UnsupportedOp(HarnessFault):
    """The executor lacks something that a kernel uses. That says nothing about the kernel."""

    def __init__(self, what: str, op: Op | None = None) -> None:
        place = f"{op.location.file}:{op.location.line}: " if op and op.location else ""
        super().__init__(place + what)

    def __str__(self) -> str:
        # Not in `args`: a fork hands the error on by calling the constructor with them again.
        return f"{self.args[0]} is not supported by the CPU executor."


class Lowering:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.code = Code()
        # The ops and blocks that the native code reports on, by their index here.
        self.sites: list[Op] = []
        self.blocks: list[Block] = []
        self.calls: list[str] = []
        self.has_barrier = False
        # Whether the native code needs a shadow of the stores.
        self.follows_stores = False
        self.linearity = Linearity()
        self.separation = Separation(self.linearity)
        self._values: dict[Value, Lowered] = {}

    def site(self, op: Op) -> int:
        self.sites.append(op)
        return len(self.sites) - 1

    def site_of(self, op: Op) -> int:
        """The op's latest site."""
        return next(number for number in reversed(range(len(self.sites))) if self.sites[number] is op)

    def get(self, value: Value) -> Lowered:
        return self._values[value]

    def tile(self, value: Value) -> Tile:
        tile = self._values[value]
        if not isinstance(tile, Tile):
            raise Unsupported("this use of a block pointer")
        return tile

    def integer(self, value: Value) -> str:
        require(value.type.is_integer)
        return self.tile(value).scalar

    def tiles(self, op: Op) -> list[Tile]:
        return [self.tile(operand) for operand in op.operands]

    def bind(self, values: list[Value], lowered: list[Lowered]) -> None:
        for value, item in zip(values, lowered, strict=True):
            require(value.type == item.type)
            self._values[value] = item

    def define(self, op: Op, tile: Tile) -> None:
        """Bind the op's result, computing it now unless it can fuse into its users."""
        if not tile.type.shape:
            with self.code.braces():
                tile = self.code.scalar(tile.type, tile.element(()))
        elif tile.cost > RECOMPUTED_COST:
            users = set(op.result.users)
            is_reused = len(users) > 1 or any(user.block is not op.block for user in users)
            if tile.cost > FUSED_COST or (is_reused and not self._is_read_at_edges(op.result)):
                tile = self.code.materialise(tile)
        self.bind(op.results, [tile])

    def _is_read_at_edges(self, value: Value) -> bool:
        """Of such addresses and masks, an access computes only the first row and column, or a row's ends."""
        separation = self.separation
        if separation.is_one_sided(value):
            return bool(value.type.pointee) and separation.along_row(value) in LINEAR
        return separation.narrow_sums(value) is not None or separation.terms(value) is not None

    def body(self, block: Block) -> Op | None:
        """Lower a block up to its terminator, which is returned for the enclosing op to act on."""
        self.blocks.append(block)
        self.code.line(f"launch->trips[{len(self.blocks) - 1}]++; launch->fuel -= {units_of(block)};")
        for op in block.ops:
            if op.name in _TERMINATORS:
                require(op is block.ops[-1])
                self.leave(op)
                return op
            self._op(op)
        return None

    def leave(self, terminator: Op) -> None:
        """A block is about to hand its results on."""

    def apply(self, op: Op) -> None:
        self.linearity.follow(op)
        self.separation.follow(op)
        RULES[op.name](self, op)

    def _op(self, op: Op) -> None:
        try:
            if op.name not in RULES:
                raise Unsupported(f"the op {op.name}")
            self.apply(op)
        except Unsupported as error:
            raise UnsupportedOp(str(error), op) from None
        except MALFORMED as error:
            raise UnsupportedOp(f"this form of {op.name}", op) from error


MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
_TERMINATORS = (
    *("tt.return", "tt.reduce.return", "tt.scan.return", "tt.map_elementwise.return"),
    *("scf.yield", "scf.condition", "cf.br", "cf.cond_br"),
)

"""The scalar ops of a schedule: their values, and their cycles on the scalar unit."""

from __future__ import annotations

import ast
import functools
import re
import struct
from collections.abc import Callable

from ascendbench.cost.assembly import UNKNOWN, Assembly, Number, Opcode, Register
from ascendbench.toolchain.hivm import Node

# In units of a plain op, from the simulator's tables.
_MULTIPLY, _DIVIDE = 2, 20
_SAME = ("index_cast", "index_castui", "extsi", "extui", "extf", "truncf", "sitofp", "uitofp")
_BINARY = {
    **dict.fromkeys(("addi", "addf"), Opcode.ADD),
    **dict.fromkeys(("subi", "subf"), Opcode.SUB),
    **dict.fromkeys(("muli", "mulf"), Opcode.MUL),
    **dict.fromkeys(("minsi", "minui", "minimumf", "minnumf"), Opcode.MIN),
    **dict.fromkeys(("maxsi", "maxui", "maximumf", "maxnumf"), Opcode.MAX),
    **{"divf": Opcode.DIV, "andi": Opcode.AND, "ori": Opcode.OR, "xori": Opcode.XOR, "shli": Opcode.SHIFT},
}
# By the number of MLIR's predicate. Unsigned and unordered tests are taken as their plain forms.
_TESTS = {
    "cmpi": ("==", "!=", "<", "<=", ">", ">=", "<", "<=", ">", ">="),
    "cmpf": ("", "==", ">", ">=", "<", "<=", "!=", "", "==", ">", ">=", "<", "<=", "!=", "", ""),
}
_AFFINE = re.compile(r"affine_map<\((.*?)\)(?:\[(.*?)\])? -> (\(.*?\))>")


def constant(op: Node) -> float:
    text = op.word("value")
    if text.startswith("0x") and op.types[0] == "f32":
        return float(struct.unpack("<f", struct.pack("<I", int(text, 16)))[0])
    try:
        return float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return UNKNOWN


def arithmetic(code: Assembly, op: Node, operands: list[Number]) -> tuple[Number, float]:
    """The value of an op of the arith, math or affine dialect, and its cost."""
    dialect, _, name = op.name.partition(".")
    if dialect == "affine":
        return _affine(code, op, operands)
    first, last = operands[0], operands[-1]
    if name in (*_SAME, "trunci"):
        bits = op.types[0][1:]
        is_cut = name in ("trunci", "index_cast") and bits in ("1", "8", "16")
        return code.apply(Opcode.WRAP, first, int(bits)) if is_cut else first, 0
    if name in _TESTS:
        return _compared(code, _TESTS[name][int(op.word("predicate"))], first, last), 1
    if name in _BINARY:
        opcode = _BINARY[name]
        return code.apply(opcode, first, last), {Opcode.MUL: _MULTIPLY, Opcode.DIV: _DIVIDE}.get(opcode, 1)
    if name in ("shrsi", "shrui"):
        return code.apply(Opcode.SHIFT, first, 0 - last), 1
    if name in ("fptosi", "fptoui"):
        return code.apply(Opcode.TRUNC, first), 1
    if name == "absi":
        return code.most(first, 0 - first), 1
    if "div" in name or "rem" in name:
        return _divided(code, name, first, last), _division(last)
    return UNKNOWN, _DIVIDE if dialect == "math" else 1


def _divided(code: Assembly, name: str, dividend: Number, divisor: Number) -> Number:
    exact = code.apply(Opcode.DIV, dividend, divisor)
    if name.startswith("ceil"):
        return code.ceiling(exact)
    if name.startswith("floor"):
        return code.floor(exact)
    quotient = code.apply(Opcode.TRUNC, exact)
    return dividend - quotient * divisor if "rem" in name else quotient


def _division(divisor: Number) -> float:
    """A division by a constant becomes a multiplication and shifts."""
    return _DIVIDE if isinstance(divisor, Register) else 2 * _MULTIPLY


def _compared(code: Assembly, test: str, first: Number, second: Number) -> Number:
    if not test:
        return UNKNOWN
    if test in ("==", "!="):
        holds = code.equal(first, second)
    else:
        holds = code.less(first, second) if test in ("<", ">=") else code.less(second, first)
    return 1 - holds if test in ("!=", ">=", "<=") else holds


def _affine(code: Assembly, op: Node, operands: list[Number]) -> tuple[Number, float]:
    dimensions, symbols, text = _AFFINE.findall(op.settings)[0]
    cost = 0
    names = dict(zip(re.findall(r"\w+", f"{dimensions} {symbols}"), operands, strict=True))
    operators: dict[type, Callable[[Number, Number], Number]] = {
        ast.Add: lambda a, b: a + b,
        ast.Sub: lambda a, b: a - b,
        ast.Mult: lambda a, b: a * b,
        ast.FloorDiv: lambda a, b: code.floor(code.apply(Opcode.DIV, a, b)),
        ast.MatMult: lambda a, b: code.ceiling(code.apply(Opcode.DIV, a, b)),
        ast.Mod: code.modulo,
    }

    def value(node: ast.expr) -> Number:
        nonlocal cost
        if isinstance(node, ast.BinOp):
            cost += 1
            return operators[type(node.op)](value(node.left), value(node.right))
        if isinstance(node, ast.UnaryOp):
            return 0 - value(node.operand)
        return names[node.id] if isinstance(node, ast.Name) else float(ast.literal_eval(node))

    results = [value(node) for node in _expressions(text)]
    extreme = functools.reduce(code.least if op.name == "affine.min" else code.most, results)
    comparisons = len(results) - 1
    return extreme, cost + comparisons


@functools.lru_cache(maxsize=1024)
def _expressions(text: str) -> list[ast.expr]:
    """With these operators, which bind as tightly, an affine map's results are Python."""
    python = text.replace("floordiv", "//").replace("ceildiv", "@").replace("mod", "%")
    tree = ast.parse(python, mode="eval").body
    return tree.elts if isinstance(tree, ast.Tuple) else [tree]

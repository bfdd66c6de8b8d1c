"""Reads the TTIR of either front end into typed values. The text is untrusted."""

from __future__ import annotations

import functools
import re
from collections import ChainMap

from ascendbench.ttir.dialect import as_marked
from ascendbench.ttir.ir import LOOP_BOUNDS, Block, Function, Module, Op, Region, Value
from ascendbench.ttir.syntax import Section, Statement, read_statements, split_outside_brackets, split_types
from ascendbench.ttir.types import Type, UnreadableIR, parse_type

Scope = ChainMap[str, Value]
VALUE_NAME = r"%[\w$.-]+(?:#\d+)?"
_TYPED_OPERANDS = ("tt.embedding_gather", "tt.index_put", "tt.gather_out_to_ub")
_SUCCESSOR = re.compile(r"(\^\w+)(?:\(([^()]*)\))?")
_TOKEN = re.compile(rf"({VALUE_NAME})|(\w+) = ([\w$]+)|(dense<.*>|@?[-+\w.$]+)")


@functools.lru_cache(maxsize=256)
def parse(text: str) -> Module:
    """The module in `text`. Callers share it, so none may change it."""
    try:
        return as_marked(_module(text), text)
    except UnreadableIR as error:
        raise UnreadableIR(f"Cannot read the kernel's TTIR: {error}.") from None
    except (ValueError, LookupError, RecursionError) as error:
        raise UnreadableIR(f"Cannot read the kernel's TTIR: it is malformed ({error!r:.120}).") from error


def _module(text: str) -> Module:
    (module,) = read_statements(text)
    functions, public = {}, []
    for statement in module.regions[0][0].statements:
        header = re.fullmatch(r" (\w+) @([\w.$]+)\((.*?)\)(?: -> (.*?))?(?: attributes)?\s*", statement.text)
        if statement.name != "tt.func" or not header:
            raise UnreadableIR(f"{statement.name[:80]} stands where a function should")
        visibility, name, parameters, results = header.groups("")
        (sections,) = statement.regions
        body = _region(sections, ChainMap(), _typed_names(parameters))
        function = Function(statement.word(name), body, _types(results))
        functions[function.name] = function
        if visibility == "public":
            public.append(function)
    if len(public) != 1:
        raise UnreadableIR(f"it has {len(public)} public functions instead of one")
    return Module(functions, public[0])


def _types(text: str) -> list[Type]:
    return [parse_type(part) for part in split_types(text.strip())]


def _typed_names(text: str) -> list[tuple[str, Type]]:
    pairs = (part.split(": ", 1) for part in split_outside_brackets(text, ", "))
    return [(name, parse_type(spelling)) for name, spelling in pairs]


def _region(sections: list[Section], outer: Scope, entry_arguments: list[tuple[str, Type]]) -> Region:
    scope = outer.new_child()
    by_label = {section.label: section for section in sections}
    blocks: dict[str, Block] = {}
    # Following the branches from the entry meets each definition before its uses.
    pending = [sections[0].label]
    region: Region = []
    while pending:
        section = by_label.pop(pending.pop(), None)
        if section is None:
            continue
        block = blocks.setdefault(section.label, Block())
        for name, kind in _typed_names(section.arguments) or ([] if region else entry_arguments):
            scope[name] = Value(kind)
            block.arguments.append(scope[name])
        region.append(block)
        for statement in section.statements:
            op = _op(statement, block, scope)
            for label, arguments in _SUCCESSOR.findall(statement.text):
                values = [_use(op, scope, name) for name in re.findall(VALUE_NAME, arguments)]
                op.successors.append((blocks.setdefault(label, Block()), values))
                pending.append(label)
            block.ops.append(op)
    if len(blocks) != len(region):
        raise UnreadableIR("a branch names a block that does not exist")
    return region


def _use(op: Op, scope: Scope, name: str) -> Value:
    if name not in scope:
        raise UnreadableIR(f"{op.name[:80]} uses {name[:80]}, which is not defined")
    scope[name].users.append(op)
    return scope[name]


def _op(statement: Statement, block: Block, scope: Scope) -> Op:
    op = Op(statement.name, block, attributes=statement.attributes, location=statement.location)
    op.position, op.end = statement.position, statement.end
    head, *rest = split_outside_brackets("_" + _types_last(statement), " : ")
    head = head.removeprefix("_")
    signature = rest[-1] if rest else ""
    bound: list[str] = []
    if op.name.startswith("scf."):
        head, _, yielded = head.partition("->")
        bound = re.findall(rf"({VALUE_NAME}) = ", head)
        head = re.sub(rf"{VALUE_NAME} = ", "", head)
        induction = [parse_type(signature or "index")] if op.name == "scf.for" else []
        signature = signature if op.name == "scf.while" else f"() -> {yielded or '()'}"
    _read_head(op, head, statement, scope)
    arguments = []
    if bound:
        carried = op.operands[LOOP_BOUNDS:] if induction else op.operands
        arguments = list(zip(bound, induction + [value.type for value in carried], strict=True))
    op.regions = [
        _region(sections, scope, [] if i else arguments) for i, sections in enumerate(statement.regions)
    ]
    _define_results(op, statement.results, signature, scope)
    return op


def _read_head(op: Op, head: str, statement: Statement, scope: Scope) -> None:
    """Gives the op what stands between its name and its types."""
    for name, key, value, word in _TOKEN.findall(head):
        if name:
            op.operands.append(_use(op, scope, name))
        elif key:
            op.attributes[key] = statement.word(value)
        else:
            op.words.append(statement.word(word.removeprefix("@")))
    if op.name == "tt.dot_scaled":
        for name, operand in zip(("lhs_scale", "rhs_scale"), head.split(", "), strict=False):
            op.attributes[name] = " scale " in operand
    if op.name != "arith.constant":
        op.lists = [
            [scope[item] if item.startswith("%") else int(item) for item in re.findall(r"[^, ]+", items)]
            for items in re.findall(r"\[([^\[\]]*)\]", head)
        ]


def _types_last(statement: Statement) -> str:
    """The op's text in the usual order, `operands : types`, from which a few ops depart."""
    text = _SUCCESSOR.sub("", statement.text)
    if statement.name == "tt.print":
        return text.replace(" : ", " ", 1)
    if statement.name == "tt.elementwise_inline_asm" and " : " not in text:
        return text.replace(" -> ", " : () -> ")
    if statement.name in _TYPED_OPERANDS:
        operands, _, result = text.partition(" -> ")
        return re.sub(r" : [^%\[\]]*", ", ", operands) + f" : {result}"
    return text


def _define_results(op: Op, declaration: str, signature: str, scope: Scope) -> None:
    names = []
    for name, count in re.findall(r"(%[\w$.-]+)(?::(\d{1,3}))?", declaration):
        names += [f"{name}#{index}" for index in range(int(count))] if count else [name]
    if not names:
        return
    types = _result_types(op, signature)
    if len(types) != len(names):
        # An op with a syntax of its own. The executor will name it as one that it lacks.
        types = [Type("unknown")] * len(names)
    op.results = [Value(kind, op) for kind in types]
    scope.update(zip(names, op.results, strict=True))


def _result_types(op: Op, signature: str) -> list[Type]:
    """Most ops print their result's type last; these print an operand's and leave the result implied."""
    if op.name == "arith.constant" and not signature:
        return [Type("i1")]
    last = re.split(r" -> | to | into ", signature)[-1]
    types = _types(last)
    if op.name in ("arith.cmpi", "arith.cmpf"):
        return [Type("i1", types[0].shape)]
    if op.name == "tt.load" and (pointee := types[0].pointee):
        return [pointee if pointee.shape else pointee.with_shape(types[0].shape)]
    if op.name == "tt.addptr":
        return types[:1]
    if op.name == "tensor.extract":
        return [types[0].with_shape(())]
    if op.name == "tt.split":
        return types * 2
    return types if "->" in signature else types[-1:]

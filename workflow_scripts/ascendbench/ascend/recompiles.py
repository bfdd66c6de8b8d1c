"""Finds a `constexpr` that changes from launch to launch, since each new value compiles the kernel again."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from fractions import Fraction

from ascendbench.ascend.launch_rules import Call, Operand
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import Kernel, Setting
from ascendbench.ttir.parser import parse

# A flag or a mode has fewer values than this. It takes twice as many where no tensor's size changes.
_MANY_VALUES = 4
_REMEMBERED = 32
# The tensors, each with an axis, in which two launches differ.
Change = frozenset[tuple[str, int]]


class BatchWatch:
    """Launches for two models differ in many sizes. Those of one server differ in one for each tensor."""

    def __init__(self) -> None:
        self._first: dict[Hashable, Call] = {}
        self._latest: defaultdict[Hashable, deque[Call]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))
        self._warned: set[Hashable] = set()

    def see(self, call: Call) -> Iterator[Finding]:
        kinds = ((name, item.element_bytes, len(item.shape)) for name, item in _by_name(call).items())
        latest = self._latest[call.kernel.name, tuple(kinds)]
        if any(earlier.kernel == call.kernel and not _change(earlier, call) for earlier in latest):
            return
        for name, value in call.kernel.constexprs.items():
            if not _is_number(value) or name in call.tuned:
                continue
            if cause := self._follows_the_rows(call, name) or _keeps_changing(call, name, latest):
                message = f"{call.kernel.name}'s constexpr {name} {cause}. Make it a plain argument."
                finding = call.finding("batch_constexpr", message, warning=True)
                subject = (call.kernel.name, name, finding.line)
                if subject not in self._warned:
                    self._warned.add(subject)
                    yield finding
        latest.append(call)

    def _follows_the_rows(self, call: Call, name: str) -> str:
        """Two launches are enough if it grows in step with a tensor's first axis."""
        value = call.kernel.constexprs[name]
        if not isinstance(value, int) or value < 2:
            return ""
        tensors = _by_name(call)
        model = tuple((key, item.element_bytes, item.shape[1:]) for key, item in tensors.items())
        earlier = self._first.setdefault((call.kernel.name, model, name), call)
        before = earlier.kernel.constexprs[name]
        if not isinstance(before, int) or before == value or _may_be_bucketed(name, earlier, call):
            return ""
        for key, tensor in _by_name(earlier).items():
            then, now = tensor.shape[:1], tensors[key].shape[:1]
            if then and now and then[0] and Fraction(now[0], then[0]) == Fraction(value, before):
                return (
                    f"went from {before} to {value} as {key} went from {then[0]} to {now[0]} rows, "
                    "so each batch size compiles anew"
                )
        return ""


def _keeps_changing(call: Call, name: str, latest: deque[Call]) -> str:
    others = [(_change(earlier, call), earlier.kernel.constexprs.get(name)) for earlier in latest]
    for change in dict.fromkeys(change for change, _ in others):
        changed_tensors = {key for key, _ in change}
        if len(changed_tensors) < len(change):
            continue
        found = [*(value for other, value in others if other <= change), call.kernel.constexprs[name]]
        values = [value for value in dict.fromkeys(found) if _is_number(value)]
        # Sizes that are rounded up to a power of two are few.
        is_bucketed = all(isinstance(value, int) and value.bit_count() <= 1 for value in values)
        many = _MANY_VALUES if change else 2 * _MANY_VALUES
        if len(values) >= many and not is_bucketed:
            return f"took the values {', '.join(map(str, values[:_MANY_VALUES]))}, and each compiles anew"
    return ""


def _is_number(value: Setting) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _change(one: Call, other: Call) -> Change:
    tensors = _by_name(other)
    return frozenset(
        (key, axis)
        for key, tensor in _by_name(one).items()
        for axis, extent in enumerate(tensor.shape)
        if extent != tensors[key].shape[axis]
    )


def _by_name(call: Call) -> dict[str, Operand]:
    return {call.kernel.parameters[position]: tensor for position, tensor in call.tensors.items()}


def _may_be_bucketed(name: str, *calls: Call) -> bool:
    """A tile that is rounded up to a power of two has few sizes, and must be a `constexpr`."""

    def is_such_a_tile(kernel: Kernel) -> bool:
        value = kernel.constexprs[name]
        ranges = (op for op in parse(kernel.ttir).walk() if op.name == "tt.make_range")
        return any(op.result.type.size == value and op.result.type.size.bit_count() == 1 for op in ranges)

    return all(is_such_a_tile(call.kernel) for call in calls)

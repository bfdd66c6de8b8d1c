"""A compiled kernel as the model sees it: the code of its cube core, its vector cores, or both."""

from __future__ import annotations

import functools
from dataclasses import dataclass

from ascendbench.cost.errors import Unpriceable
from ascendbench.cost.steps import Step
from ascendbench.cost.translation import CoreCode, translate
from ascendbench.schemas.prediction import Family
from ascendbench.toolchain.hivm import read_functions
from ascendbench.toolchain.pipeline import unpacked
from ascendbench.ttir.types import UnreadableIR

# A cube core has two vector cores. They run the same code, so one is simulated.
VECTOR_PARTNERS = 2
_UNREADABLE = (
    UnreadableIR,
    ValueError,
    LookupError,
    TypeError,
    ArithmeticError,
    StopIteration,
    SyntaxError,
    RecursionError,
)


@dataclass(frozen=True, eq=False)
class Schedule:
    cores: list[CoreCode]

    @functools.cached_property
    def steps(self) -> list[Step]:
        return [step for core in self.cores for step in core.steps]

    @property
    def uses_cube(self) -> bool:
        return any(core.is_cube for core in self.cores)

    @property
    def family(self) -> Family:
        if self.uses_cube:
            return "mixed" if len(self.cores) > 1 else "cube"
        return "reduction" if any(step.name == "vreduce" for step in self.steps) else "vector"


@functools.lru_cache(maxsize=256)
def read_schedule(packed: str) -> Schedule:
    if not packed:
        raise Unpriceable("the compiler left no schedule")
    try:
        functions = read_functions(unpacked(packed))
        entries = [function for function in functions.values() if function.has("hacc.entry")]
        if len(entries) not in (1, 2):
            raise Unpriceable(f"its schedule has {len(entries)} entry points")
        copies = {"AIV": VECTOR_PARTNERS} if len(entries) > 1 else {}
        return Schedule(
            [translate(entry, functions, copies.get(entry.word("func_core_type"), 1)) for entry in entries]
        )
    except _UNREADABLE as error:
        raise Unpriceable(f"its schedule cannot be read ({error!r:.120})") from error

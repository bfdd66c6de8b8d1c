"""The steps of a schedule. Each has a pipe, and up to four amounts that a constant of the model prices."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import IntEnum
from typing import Literal, NamedTuple

from ascendbench.cost.assembly import Assembly, Number, Opcode
from ascendbench.cost.views import View

AMOUNTS = 4


class Pipe(IntEnum):
    """The names are the ones that users see."""

    scalar = 0
    vector = 1
    cube = 2
    mte1 = 3
    mte2 = 4
    mte3 = 5
    fixpipe = 6
    all = 7


PIPES = {
    "PIPE_S": Pipe.scalar,
    "PIPE_V": Pipe.vector,
    "PIPE_M": Pipe.cube,
    "PIPE_MTE1": Pipe.mte1,
    "PIPE_MTE2": Pipe.mte2,
    "PIPE_MTE3": Pipe.mte3,
    "PIPE_FIX": Pipe.fixpipe,
    "PIPE_ALL": Pipe.all,
}


class Action(IntEnum):
    """As in `native/machine.h`. A flag goes between two pipes of a core, and a message between cores."""

    WORK = 0
    SET_FLAG = 1
    WAIT_FLAG = 2
    BARRIER = 3
    SEND = 4
    RECEIVE = 5


Cause = Literal[
    "issue", "scalar access", "element loop", "irregular access", "strided copy", "transfer", "workspace",
    "vector", "dot", "flag", "hand-off",
]  # fmt: skip


class Step(NamedTuple):
    action: Action
    # That does the work, sets the flag, or waits.
    pipe: Pipe
    cause: Cause
    site: int | None
    # The op's name in the compiler's IR.
    name: str = ""
    # Each amount's key in `Constants.cycles`.
    terms: tuple[str, ...] = ()
    # The key of the time from the pipe's being free again until the result can be used.
    latency: str | None = None
    # At a flag's other end.
    partner: Pipe = Pipe.scalar
    # The position of the kernel's parameter that it reads or writes.
    tensor: int | None = None

    @property
    def is_store(self) -> bool:
        return is_store(self.name)

    @property
    def limit(self) -> str:
        """What a user is told holds a launch back, if this step does."""
        return "hand-offs" if self.cause == "hand-off" else self.pipe.name


def is_store(name: str) -> bool:
    return name in ("store", "scalar store", "fixpipe", "nz2nd")


class Emitter:
    """Puts steps into a core's code.

    Scalar arithmetic is gathered, and goes in as one step before the next.
    """

    def __init__(self) -> None:
        self.code = Assembly()
        self.steps: list[Step] = []
        self.site: int | None = None
        # Why the code that is being written exists, where that is not the kernel's plain wish.
        self.reason: Cause | None = None
        self._owed: dict[str, float] = {}

    def owe(self, term: str, amount: float = 1) -> None:
        self._owed[term] = self._owed.get(term, 0) + amount

    def settle(self) -> None:
        owed, self._owed = self._owed, {}
        if owed:
            self.work(Pipe.scalar, "issue", "scalar", owed)

    def work(
        self, pipe: Pipe, cause: Cause, name: str, amounts: Mapping[str, Number], latency: str | None = None
    ) -> None:
        self.settle()
        step = Step(Action.WORK, pipe, self.reason or cause, self.site, name, tuple(amounts), latency)
        self._emit(step, 0, *amounts.values())

    def access(
        self, pipe: Pipe, cause: Cause, name: str, amounts: Mapping[str, Number], memory: View, size: Number
    ) -> None:
        """Work that moves `size` bytes to or from global memory."""
        latency = None if pipe is Pipe.scalar else "transfer"
        self.work(pipe, "workspace" if memory.is_workspace else cause, name, amounts, latency)
        self.steps[-1] = self.steps[-1]._replace(tensor=memory.origin)
        self.code.write(Opcode.TRAFFIC, len(self.steps) - 1, memory.address, size, is_store(name))

    def signal(self, action: Action, pipe: Pipe, partner: Pipe = Pipe.scalar, flag: Number = 0) -> None:
        """A flag of -1 is none."""
        self.owe("scalar")
        if pipe in (Pipe.scalar, Pipe.all) or action is Action.SEND:
            self.settle()
        is_message = action in (Action.SEND, Action.RECEIVE)
        latency = {Action.SET_FLAG: "flag", Action.SEND: "message"}.get(action)
        cause: Cause = "hand-off" if is_message else self.reason or "flag"
        self._emit(Step(action, pipe, cause, self.site, action.name.lower(), (), latency, partner), flag)

    def _emit(self, step: Step, flag: Number, *amounts: Number) -> None:
        is_scalar_work = step.action is Action.WORK and step.pipe is Pipe.scalar
        self.code.write(Opcode.EMIT, len(self.steps), flag, is_scalar_work, *amounts)
        self.steps.append(step)

    @contextmanager
    def when(self, condition: Number) -> Iterator[None]:
        self.settle()
        with self.code.when(condition):
            yield
            self.settle()

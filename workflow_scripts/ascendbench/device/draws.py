"""A worker's inputs. Drawing takes far longer than a call, so it is done before the card is taken."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait

from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.device.plan import Plan, seed_of
from ascendbench.trace.layout import Placed


class Draws:
    """In the order of use: by case, and then by call. What does not fit in memory is drawn on the way."""

    def __init__(self, task: Task, plan: Plan) -> None:
        self._task, self._plan = task, plan
        self._pool = ThreadPoolExecutor(plan.threads)
        calls = [call for call in range(plan.calls) if self._is_new(call)]
        self._wanted = deque((case, call) for case in plan.cases for call in calls)
        self._drawn: deque[Future[Placed]] = deque()
        self._draw_one_more()
        bytes_of_first = sum(content.nbytes for future in self._drawn for content in future.result().memory)
        ahead = max(plan.threads, plan.ahead_bytes // max(bytes_of_first, 1))
        while self._wanted and len(self._drawn) < ahead:
            self._draw_one_more()
        wait(self._drawn)

    def for_next_case(self) -> Iterator[Placed]:
        """One for each call."""
        for call in range(self._plan.calls):
            if self._is_new(call):
                placed = self._drawn.popleft().result()
                self._draw_one_more()
            yield placed

    def _is_new(self, call: int) -> bool:
        return call == 0 or call >= self._plan.warmups

    def _draw_one_more(self) -> None:
        if self._wanted:
            self._drawn.append(self._pool.submit(self._draw, *self._wanted.popleft()))

    def _draw(self, case: Case, call: int) -> Placed:
        inputs = self._task.build(case, seed_of(self._plan.seed, call))
        return Placed.of(inputs, self._task.spec.host_readable)

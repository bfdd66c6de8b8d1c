import pytest

from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import load_task
from ascendbench.device.draws import Draws
from ascendbench.device.plan import Plan

CASE = Case(id="small", rows=5, hidden=64, dtype="float32")


def contents(**plan):
    draws = Draws(load_task("L1_12"), Plan(backend="npu", action="time", cases=[CASE], seed="s", **plan))
    return [placed.memory[0].numpy().tobytes() for placed in draws.for_next_case()]


def test_warm_ups_share_a_draw_and_each_timed_call_has_its_own():
    drawn = contents(calls=7, warmups=3)
    assert len(set(drawn[:3])) == 1 and len(set(drawn)) == 5


@pytest.mark.parametrize("ahead_bytes", [3000, 1 << 30])
def test_the_draws_do_not_depend_on_how_many_are_made_ahead(ahead_bytes):
    assert contents(calls=6, ahead_bytes=ahead_bytes, threads=2) == contents(calls=6)

import pytest

from ascendbench.schemas.measurement import CaseMeasurement, ConfigurationResult, Measurement, Timing
from ascendbench.schemas.shapes import CaseWork
from ascendbench.schemas.shortlist import Ranked, Space
from ascendbench.tuning.agreement import agreements, rank_correlation
from ascendbench.tuning.selection import RankedCase, shortlist


def space(name, launches, *times):
    ranked = [Ranked(config={name: number}, predicted_us=us) for number, us in enumerate(times)]
    return Space(kernel=name, key={}, launches=launches, ranked=ranked)


def entries(*spaces, top):
    case = RankedCase(case="large", untuned=Ranked(config={}, predicted_us=1), spaces=list(spaces))
    return [(entry.role, entry.configs, entry.predicted_us) for entry in shortlist(case, top).entries]


def test_the_control_is_the_first_that_is_clearly_slower():
    assert entries(space("a", [0], 10, 11, 12, 14, 90, None), top=2)[2:] == [("control", [{"a": 3}], 15)]


def test_a_flat_space_has_its_slowest_as_the_control():
    assert entries(space("a", [0], 10, 10.1, 10.2, None), top=1)[1][:2] == ("control", [{"a": 2}])


def test_an_entry_configures_every_autotuned_launch():
    assert entries(space("a", [0, 2], 10, 20), space("b", [1], 5), top=3) == [
        ("shortlist", [{"a": 0}, {"b": 0}, {"a": 0}], 16),
        ("shortlist", [{"a": 1}, {"b": 0}, {"a": 1}], 26),
    ]


def test_a_port_that_tunes_nothing_has_one_entry():
    assert entries(top=3) == [("shortlist", [], 1)]


def measurement(*rows, proxy=False):
    results = [
        ConfigurationResult(
            role=role,
            predicted_us=predicted,
            correct=correct,
            timing=Timing(calls=9, median_us=us, p99_us=us, spread=0),
        )
        for role, predicted, us, correct in rows
    ]
    work = CaseWork(vector_flops=1, cube_flops=0, bytes_read=1, bytes_written=1)
    case = CaseMeasurement(case="large", work=work, configurations=results)
    return Measurement(
        task_id="t", solution_sha256="", backend="npu", proxy=proxy, status="measured", cases=[case]
    )


ROWS = [
    ("shortlist", 1, 30, True),
    ("shortlist", 2, 40, True),
    ("shortlist", 3, 1, False),
    ("control", 4, 20, True),
]


def test_agreement_with_a_card():
    (found,) = agreements(measurement(*ROWS))
    assert (found.configurations, found.regret, found.control_won) == (3, 1.5, True)
    assert found.rank_correlation == pytest.approx(-0.5)


def test_a_proxy_or_a_single_time_judges_nothing():
    assert agreements(measurement(*ROWS, proxy=True)) == agreements(measurement(ROWS[0])) == []


def test_rank_correlation_with_ties():
    assert rank_correlation([1, 1, 2], [1, 2, 3]) == pytest.approx(3**0.5 / 2)
    assert rank_correlation([1, 1], [1, 2]) is None

import pytest
from made_up_results import passed, score_of

from ascendbench.reporting.leaderboard import boards
from ascendbench.reporting.listing import excerpt, listing
from ascendbench.reporting.plot import plots
from ascendbench.reporting.results import Results, Run
from ascendbench.reporting.site import pages
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.shapes import CaseWork


def run(name, *samples, **basis):
    return Run(name, score_of(*samples, **basis), [])


def test_equal_scores_share_a_rank():
    (board,) = boards([run("none"), run("a", passed("A")), run("b", passed("B"))])
    assert [(row.rank, row.run.name) for row in board.rows] == [(1, "a"), (1, "b"), (3, "none")]


@pytest.mark.parametrize(
    "unlike",
    [
        *(
            run("b", passed("A", 9), **{part: "other"})
            for part in ("corpus", "tolerances", "toolchain", "soc", "secret")
        ),
        run("b", passed("A", 9), hidden_cases=0),
        run("b", passed("A", 9), release="3.2.2"),
        run("b", passed("A", 9), emulated=True),
        run("b", passed("A", 9, chip="Ascend910B4")),
        run("b", passed("A", 9, software={"cann": "9.0"})),
        run("b", passed("A")),
    ],
)
def test_unlike_runs_are_ranked_apart(unlike):
    assert [len(board.rows) for board in boards([run("a", passed("A", 9)), unlike])] == [1, 1]


def test_the_roofline_plot():
    work = CaseWork(vector_flops=175_000_000, cube_flops=0, bytes_read=175_000_000, bytes_written=0)
    (plot,) = plots(passed("A", 175, work=work).cases)
    # 1 FLOP a byte at 1 TFLOP/s, under a roof of 1.75 there. The ridge is at 11.0592 / 1.75 = 6.3195.
    (point,) = plot.points
    assert (point.x, point.y, point.roof_y) == (plot.x(1), plot.y(1), plot.y(1.75))
    assert plot.roof[1] == (plot.x(6.3195), plot.y(11.0592))
    assert plot.x.ticks == [0.1, 1, 10]
    assert plot.x(1) == (plot.x.start + plot.x.end) / 2


def test_work_without_flops_is_plotted_as_bandwidth():
    (plot,) = plots(passed("A", 350).cases)
    assert (plot.y.label, plot.points[0].y, plot.roof[0][1]) == ("TB/s", plot.y(0.5), plot.y(1.75))


def test_a_listing_keeps_pythons_line_numbers():
    source = '\n\n"""two\nlines"""\n\x0c\nx = "\u2028" $\n'
    texts = ["".join(text for _, text in line.spans) for line in listing(source, "f", [])]
    assert texts == source.split("\n")[:-1]


def test_an_excerpt_surrounds_the_findings_in_this_file():
    places = [("f", 2), ("f", 20), ("other", 10)]
    findings = [Finding(kind="k", message="m", file=file, line=line) for file, line in places]
    shown = excerpt(listing("x\n" * 20, "f", findings))
    assert [line.number for line in shown] == [1, 2, 3, 4, 5, 17, 18, 19, 20]


def test_a_report_of_nothing_says_so():
    index = next(text for name, text in pages(Results()) if name == "index.html")
    assert all(text in index for text in ("No submission", "Not part of this report"))

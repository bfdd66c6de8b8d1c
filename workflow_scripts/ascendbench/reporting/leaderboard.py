"""Ranks scores, each among its like."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ascendbench.reporting.results import Run
from ascendbench.schemas.score import Basis, Score

_VERSIONS = {"suite_version", "corpus", "grader", "tolerances", "toolchain"}


@dataclass
class Row:
    run: Run
    score: Score
    # None for a self-reported score: anyone can write any figure into one.
    rank: int | None = None

    @property
    def is_stale(self) -> bool:
        """Whether it was graded by other versions than those that graded its submission here."""
        return not _VERSIONS.isdisjoint(self.score.basis.differences(self.run.score.basis))

    @property
    def most_samples(self) -> int:
        return max((task.samples for task in self.score.tasks), default=0)


@dataclass
class Board:
    basis: Basis
    rows: list[Row]

    @property
    def ranked(self) -> list[Row]:
        return [row for row in self.rows if row.rank]


def boards(runs: Sequence[Run]) -> list[Board]:
    """One for each basis. Those with re-run results come first, and of those the timed ones."""
    rerun = [Row(run, run.score) for run in runs]
    for row in rerun:
        rivals = (other.score for other in rerun if not other.score.basis.differences(row.score.basis))
        row.rank = 1 + sum(_merit(rival) > _merit(row.score) for rival in rivals)
    claimed = [Row(run, run.submitted.self_reported) for run in runs if run.submitted.self_reported]
    found: dict[str, Board] = {}
    for row in sorted(rerun, key=lambda row: row.rank or 0) + claimed:
        basis = row.score.basis.declared()
        found.setdefault(basis.model_dump_json(), Board(basis, [])).rows.append(row)
    return sorted(found.values(), key=_place)


def _place(board: Board) -> tuple[bool, bool, int]:
    return not board.ranked, not board.basis.timed_on, -len(board.ranked)


def _merit(score: Score) -> tuple[float, float]:
    return score.capped_geomean_native or 0.0, score.correctness_coverage

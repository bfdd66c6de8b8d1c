"""Which picks change when the constants do."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ascendbench.tuning.l0.choose import Candidate, NoLegalTile, Switches, choose, is_legal
from ascendbench.tuning.l0.constants import Constants
from ascendbench.tuning.l0.model import Gemm, cost


@dataclass(frozen=True)
class Change:
    """`regret` is the old pick's wall over the new one's, under the new constants. None: no longer legal."""

    gemm: Gemm
    old: Candidate
    new: Candidate
    regret: float | None


@dataclass(frozen=True)
class Audit:
    compared: int
    changes: list[Change]
    skipped: list[str]


def audit(gemms: Iterable[Gemm], old: Constants, new: Constants, switches: Switches) -> Audit:
    """Compare the picks for each shape. A shape with no legal tile is skipped, with the reason."""
    compared, changes, skipped = 0, [], []
    for gemm in gemms:
        try:
            before, after = choose(gemm, old, switches), choose(gemm, new, switches)
        except NoLegalTile as error:
            skipped.append(str(error))
            continue
        compared += 1
        if before.tile != after.tile:
            still_legal = is_legal(gemm, before.tile, new, switches)
            regret = cost(gemm, before.tile, new).exact_wall / after.cost.exact_wall if still_legal else None
            changes.append(Change(gemm, before, after, regret))
    if skipped and not compared:
        raise NoLegalTile(skipped[0])
    return Audit(compared, changes, skipped)

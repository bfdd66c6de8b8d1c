"""How well a shortlist's predictions agreed with a card."""

from __future__ import annotations

from collections.abc import Sequence

from ascendbench.common.models import Model
from ascendbench.schemas.measurement import Measurement


class Agreement(Model):
    case: str
    # Those that have both a prediction and a time that counts.
    configurations: int
    # Spearman's, or None where either side is one long tie.
    rank_correlation: float | None
    # The measured time of the predicted best, over the best measured time.
    regret: float
    # The control was predicted to be slower than the whole shortlist, and was the fastest of all.
    control_won: bool

    def __str__(self) -> str:
        correlation = "undefined" if self.rank_correlation is None else f"{self.rank_correlation:.2f}"
        text = (
            f"{self.case}: over {self.configurations} measured configurations, the predictions have rank "
            f"correlation {correlation} and regret {self.regret:.2f}."
        )
        if self.control_won:
            text += " The control won, so distrust this ranking and time more configurations."
        return text


def agreements(measurement: Measurement) -> list[Agreement]:
    """One for each case with two or more timed configurations. A GPU's times say nothing about the model."""
    if measurement.proxy:
        return []
    found = []
    for case in measurement.cases:
        points = [
            (result.predicted_us, result.timing.median_us, result.role)
            for result in case.configurations
            if result.counts and result.timing and result.predicted_us is not None
        ]
        if len(points) > 1:
            predicted, measured, roles = zip(*points, strict=True)
            found.append(
                Agreement(
                    case=case.case,
                    configurations=len(points),
                    rank_correlation=rank_correlation(predicted, measured),
                    regret=measured[predicted.index(min(predicted))] / min(measured),
                    control_won=roles[measured.index(min(measured))] == "control",
                )
            )
    return found


def rank_correlation(first: Sequence[float], second: Sequence[float]) -> float | None:
    if len(set(first)) < 2 or len(set(second)) < 2:
        return None
    # It takes most of a second to import, and few runs have two times to compare.
    from scipy.stats import spearmanr

    return float(spearmanr(first, second).statistic)

"""Predictions and their explanations, as text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence

from ascendbench.schemas.prediction import CasePrediction, Explanation
from ascendbench.submissions.layout import SOLUTION

_LINES_SHOWN = 8
_WIDTH = 110
# What the columns of figures leave for a line of source.
_SOURCE_WIDTH = _WIDTH - 41
_LEAST_SHARE_SHOWN = 0.005


def prediction_lines(predictions: Sequence[CasePrediction]) -> Iterator[str]:
    if predictions:
        yield "Predicted, and not measured (`tab tune --explain` says why):"
    for item in predictions:
        yield f"  {item.case}: {summary(item)}"


def summary(item: CasePrediction) -> str:
    if item.predicted_us is None:
        return f"no figure. {item.note}"
    text = f"{item.predicted_us:,.1f} us"
    if item.roofline_us and item.predicted_efficiency:
        text += f", {item.predicted_efficiency:.1%} of its roofline ({item.roofline_us:,.1f} us)"
    text += f", limited by {item.bottleneck}."
    if item.known_error:
        error = item.known_error
        text += f" Known error ({item.family}): {error.median_factor} times, at worst {error.worst_factor}."
    return text


def explanation_lines(item: Explanation, source: str) -> Iterator[str]:
    yield from textwrap.wrap(f"Why case {item.case} takes {summary(item)}", _WIDTH)
    if not item.predicted_us:
        return
    yield from textwrap.wrap(item.note, _WIDTH)
    texts = dict(enumerate(source.split("\n"), start=1))
    yield f"  {'line':>6}  {'us':>10}  share  {'limit':<10}  source"
    for share in item.lines[:_LINES_SHOWN]:
        text = texts.get(share.line or 0, "").strip() if share.file == SOLUTION else share.file or ""
        figures = f"{share.us:>10,.1f}  {share.us / item.predicted_us:>5.0%}"
        text = textwrap.shorten(text, _SOURCE_WIDTH, placeholder=" ...")
        yield f"  {share.line or '-':>6}  {figures}  {share.limit:<10}  {text}"
    for title, times in (("Time by limit", item.limits), ("Pipes at work", item.busy)):
        shares = {name: us / item.predicted_us for name, us in times.items()}
        shown = [f"{name} {share:.0%}" for name, share in shares.items() if share > _LEAST_SHARE_SHOWN]
        yield f"  {title}: {', '.join(shown) or 'none'}."
    for number, advice in enumerate(item.advice, start=1):
        gain = f"gains about {advice.gain_us:,.1f} us ({advice.gain_us / item.predicted_us:.0%})"
        place = f"Line {advice.line}" if advice.line else "The call"
        text = f"{number}. {place}, {gain}: {advice.change} {advice.reason}"
        yield from textwrap.wrap(text, _WIDTH, initial_indent="  ", subsequent_indent="     ")
    if not item.advice:
        yield "  No change that the model knows of would gain much."

"""Records a port for the prefilter, which has no verdict to put a failure in."""

from __future__ import annotations

import torch

from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.grading.recording import record
from ascendbench.grading.session import Grader
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.shortlist import Config
from ascendbench.submissions.layout import SOLUTION
from ascendbench.trace.files import BadTrace, Recording

# The limit suits a port's final handful of configurations, and a space has hundreds.
_PATIENCE = 5


def recording_of(
    grader: Grader, task: Task, source: str, cases: list[Case], pinned: dict[str, list[Config]] | None = None
) -> Recording:
    """Raises FindingError if the port's process does not finish."""
    # The replays that follow are forks, which hang once torch has started threads in their parent.
    torch.set_num_threads(1)
    settings = grader.settings.model_copy(deep=True)
    settings.limits.record_seconds *= _PATIENCE
    try:
        recorded = record(grader.server, task, source, cases, settings, pinned)
    except BadTrace as error:
        raise FindingError(Finding(kind="bad_trace", message=str(error))) from error
    if recorded.recording is None:
        raise FindingError(
            Finding(kind=recorded.outcome.status, message=recorded.outcome.detail, file=SOLUTION)
        )
    return recorded.recording

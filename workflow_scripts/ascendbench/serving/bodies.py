"""What the server takes and gives."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import ConfigDict, Field, model_validator

from ascendbench.common.models import Model
from ascendbench.schemas.sample import SampleResult
from ascendbench.schemas.verdict import Verdict


class GradeRequest(Model):
    """A line of JSON Lines will do: other keys are ignored."""

    model_config = ConfigDict(
        extra="ignore",
        coerce_numbers_to_str=False,
        json_schema_extra={"examples": [{"task_id": "L1_12", "completion": "Here is the port: ..."}]},
    )

    task_id: str = Field(max_length=200, description="An id, or a unique prefix of one.")
    sample: int | str | None = Field(None, description="It comes back with the answer.")
    completion: Any = Field(None, description="A model's reply, as text or as chat messages.")
    source: str | None = Field(None, description="The port's text, in place of a completion.")
    quick: bool = Field(False, description="Do not run the performance cases.")
    soc: str | None = Field(None, description="If given, it must be the server's.")
    release: str | None = Field(None, description="If given, it must be the server's.")

    @model_validator(mode="after")
    def _has_one_port(self) -> GradeRequest:
        is_both = self.source is not None and self.completion is not None
        if is_both or (self.source is None and "completion" not in self.model_fields_set):
            raise ValueError("give either `completion` or `source`")
        return self


class BatchRequest(Model):
    samples: list[GradeRequest]


class Graded(SampleResult):
    feedback: str
    # It shows the sizes of hidden cases, so a server for strangers leaves it out.
    verdict: Verdict | None = None

    @staticmethod
    def of(verdict: Verdict, sample: int | str | None = None, *, whole: bool = True) -> Graded:
        fields = SampleResult.fields_of(verdict)
        return Graded(
            **fields, sample=sample, feedback=verdict.feedback(), verdict=verdict if whole else None
        )


class Ungraded(Model):
    """A sample of a batch that was a mistake of the caller's. The others are graded."""

    task_id: str
    sample: int | str | None = None
    error: str


class BatchAnswer(Model):
    # In the order of the request.
    results: list[Graded | Ungraded]


class Health(Model):
    status: Literal["ok"] = "ok"
    version: str
    soc: str
    release: str
    isolation: str
    workers: int
    # The samples that are being graded or wait for it, and the most that there may be.
    queued: int
    queue_size: int
    graded: int

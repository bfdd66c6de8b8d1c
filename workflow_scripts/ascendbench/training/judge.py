"""Grades completions here or through a server, for Inspect, TRL and verl alike."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from ascendbench.completions.messages import Completion, text_of
from ascendbench.errors import TabError
from ascendbench.grading.pool import Config, grade
from ascendbench.serving.bodies import Graded
from ascendbench.serving.client import Client


@dataclass(frozen=True)
class Judge:
    """`server` and `token` default to TAB_SERVER and TAB_TOKEN. With no server, it grades on this machine."""

    server: str | None = None
    token: str | None = field(default=None, repr=False)
    config: Config = None
    quick: bool = False

    @property
    def url(self) -> str | None:
        return self.server or os.environ.get("TAB_SERVER")

    def __call__(
        self, task_id: str, completion: Completion, soc: str | None = None, release: str | None = None
    ) -> Graded:
        if not self.url:
            verdict = grade(
                task_id, completion=completion, soc=soc, release=release, config=self.config, quick=self.quick
            )
            return Graded.of(verdict)
        if self.config:
            raise TabError("A server grades with its own config, so give either a server or a config.")
        client = Client(self.url, self.token or os.environ.get("TAB_TOKEN"))
        return client.grade(
            task_id=task_id, completion=text_of(completion), soc=soc, release=release, quick=self.quick
        )

"""A task's prompt, as a row in the form that each trainer reads."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Literal

import jinja2

from ascendbench.chips import chip
from ascendbench.common.models import Model
from ascendbench.frontend import portable_forms
from ascendbench.releases import release
from ascendbench.settings import Settings

Form = Literal["messages", "trl", "verl"]
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class ChatMessage(Model):
    role: Literal["system", "user"]
    content: str


class Prompt(Model):
    """Every key has one type in all rows, as Arrow needs."""

    schema_version: Literal[1] = 1
    task_id: str
    level: int
    category: str
    title: str
    soc: str
    release: str
    messages: list[ChatMessage]

    def row(self, form: Form = "messages") -> dict[str, Any]:
        row = self.model_dump()
        if form != "messages":
            row["prompt"] = row.pop("messages")
        if form == "verl":
            row["data_source"] = "ascendbench"
            row["reward_model"] = {"style": "rule", "ground_truth": self.task_id}
            row["extra_info"] = self.model_dump(include={"task_id", "soc", "release"})
        return row


def prompt_for(task_id: str, settings: Settings) -> Prompt:
    # It imports torch, which a reader of prompts can do without.
    from ascendbench.corpus.briefing import briefing, upstream_source

    brief = briefing(task_id, soc=settings.soc, release=settings.release)
    system = _TEMPLATES.get_template("system.md.j2").render(
        chip=chip(settings.soc), release=release(settings.release), forms=portable_forms
    )
    kernel = upstream_source(brief.upstream, settings.local_files)
    user = _TEMPLATES.get_template("task.md.j2").render(brief=brief, kernel=kernel)
    return Prompt(
        **brief.model_dump(include={"task_id", "level", "category", "title"}),
        soc=settings.soc,
        release=settings.release,
        messages=[ChatMessage(role="system", content=system), ChatMessage(role="user", content=user)],
    )

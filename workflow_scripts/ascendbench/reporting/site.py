"""Renders the site. Every value is escaped, for names, messages and code come from strangers."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup

from ascendbench.about import __version__
from ascendbench.corpus import suites
from ascendbench.corpus.contract import contract
from ascendbench.corpus.listing import entries
from ascendbench.corpus.obstacles import known_obstacles
from ascendbench.corpus.spec import load_spec
from ascendbench.reporting.glossary import TERMS
from ascendbench.reporting.leaderboard import boards
from ascendbench.reporting.listing import excerpt, hottest, listing
from ascendbench.reporting.plot import plots
from ascendbench.reporting.prose import prose
from ascendbench.reporting.results import Results
from ascendbench.schemas.shapes import Shapes

_TEMPLATES = Path(__file__).parent / "templates"
# A contract quotes compiler messages, so nothing in it may become a tag or a link.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "link", "autolink"])
_NOTHING = "–"


def pages(results: Results, suite: str = suites.DEFAULT) -> Iterator[tuple[str, str]]:
    """Each file's path in the site, and its text."""
    catalogue = entries(suites.offered(suite))
    environment = _environment()
    for name in ("site.css", "site.js"):
        yield name, (_TEMPLATES / name).read_text("utf-8")
    index = environment.get_template("index.html.j2").render(
        root="",
        results=results,
        boards=boards(results.runs),
        entries=catalogue,
        categories=sorted({entry.category for entry in catalogue}),
        # Worst first.
        outcomes=["missing", "rejected", "inconclusive", "passed"],
    )
    yield "index.html", index
    for entry in catalogue:
        page = environment.get_template("task.html.j2").render(
            root="../",
            entry=entry,
            ports=[port for run in results.runs for port in run.ports_of(entry.task_id)],
            upstream=results.upstream_prediction(entry.task_id),
            contract=results.contracts.get(entry.task_id) or _contract_without_cases(entry.task_id),
        )
        yield f"tasks/{entry.task_id}.html", page


def _contract_without_cases(task_id: str) -> str:
    """The cases' shapes need the oracle to run, which takes minutes for the whole catalogue."""
    no_cases = Shapes(task_id=task_id, correctness=[], performance=[])
    text = contract(load_spec(task_id), no_cases, known_obstacles(task_id))
    return text.partition("\n## Cases\n")[0] + f"\n## Cases\n\n`tab show {task_id}` lists them.\n"


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        version=__version__, listing=listing, excerpt=excerpt, hottest=hottest, plots=plots, terms=TERMS
    )
    environment.filters.update(
        figure=lambda value, places=3: _NOTHING if value is None else f"{value:,.{places}f}",
        percent=lambda share: _NOTHING if share is None else f"{share:.1%}",
        words=lambda name: name.replace("_", " "),
        markdown=_as_section,
        prose=prose,
    )
    return environment


def _as_section(text: str) -> Markup:
    """A Markdown page without its title, and with its headings one level down."""
    tokens = _MARKDOWN.parse(text.partition("\n")[2])
    for token in tokens:
        if token.type.startswith("heading_"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))

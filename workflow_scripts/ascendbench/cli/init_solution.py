"""`tab init-solution`."""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from ascendbench.cli import _options
from ascendbench.errors import TabError


@click.command()
@click.argument("task")
@click.option("--out", type=_options.PATH, required=True, help="The folder to write into.")
@_options.config
def command(task: str, out: Path, config_file: Path | None) -> None:
    """Start a port: a stub, the contract, any upstream kernel and a manifest."""
    from ascendbench.corpus import catalogue
    from ascendbench.submissions.layout import SOLUTION

    folder = catalogue.locate(catalogue.as_typed(task))
    settings = _options.settings_of(config_file)
    if out.exists() and not out.is_dir():
        raise TabError(f"{out} is a file, but --out needs a folder.")
    for name in (SOLUTION, "kernel.py", "contract.md", "shapes.yaml"):
        if (out / name).exists():
            raise TabError(f"{out / name} exists already, and was left as it is. Name another folder.")

    from ascendbench.common.files import write_atomic
    from ascendbench.corpus.briefing import briefing, upstream_source
    from ascendbench.manifest import write_fresh_manifest

    brief = briefing(folder)
    if brief.upstream:
        write_atomic(out / "kernel.py", upstream_source(brief.upstream, settings.local_files))
    write_atomic(out / "contract.md", brief.contract)
    write_atomic(out / "shapes.yaml", brief.shapes.to_yaml())
    write_atomic(out / SOLUTION, brief.starter)
    write_fresh_manifest(out, folder.name)
    named = str(folder) if catalogue.is_own(folder) else folder.name
    click.echo(f"Read {out / 'contract.md'}, write the kernel in {out / SOLUTION}, then:")
    click.echo(f"  tab run {shlex.quote(named)} --solution {shlex.quote(str(out / SOLUTION))}")

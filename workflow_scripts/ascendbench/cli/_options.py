"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ascendbench.settings import Settings

PATH = click.Path(path_type=Path)

config = click.option(
    "--config", "config_file", type=PATH, help="A YAML file that overrides config/config.yaml."
)
soc = click.option("--soc", metavar="NAME", help="The chip, such as 910B4.  [default: 910B2]")
release = click.option(
    "--release", metavar="3.2.0|3.2.1|3.2.2|3.6", help="The triton-ascend to judge for.  [default: 3.2.0]"
)
suite = click.option(
    "--suite",
    metavar="core|frontier|all",
    help="The list of tasks.  [default: that of the tasks named, or core]",
)
backend = click.option(
    "--backend",
    type=click.Choice(["cpu", "gpu", "npu"]),
    default="cpu",
    show_default=True,
    help="The CPU grade always runs; gpu adds proxy timings, and npu the check and timing on a card.",
)
cores = click.option("--cores", type=click.IntRange(min=1), help="[default: all]")
workdir = click.option(
    "--workdir", type=PATH, help="The folder that holds results/.  [default: the checkout, or the cache]"
)


def settings_of(config_file: Path | None, **given: Any) -> Settings:
    """Options that were not given leave the config's values."""
    from ascendbench.settings import load_settings

    return load_settings(config_file, {key: value for key, value in given.items() if value is not None})


def refuse_overwriting(written: Mapping[str, Path | None], read: Iterable[Path | None]) -> None:
    """`written` is by option."""
    taken = {path.resolve(): "that this command reads" for path in read if path}
    for option, path in written.items():
        if path is None:
            continue
        file = path.resolve()
        if file in taken:
            raise click.UsageError(f"{option} names a file {taken[file]}, which would be lost.")
        taken[file] = f"that {option} writes"

"""`tab cache`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from ascendbench.cli import _options


@click.group()
def command() -> None:
    """Show or shrink the cache."""


@command.command()
@click.option("--json", "as_json", is_flag=True, help="Print the sizes as JSON.")
@_options.config
def info(as_json: bool, config_file: Path | None) -> None:
    """Show where the cache is, and what it holds."""
    from ascendbench.paths import cache_dir
    from ascendbench.store.eviction import EVICTED, KEPT, MIB, usage_of

    limit = _options.settings_of(config_file).cache_mib
    usages = {name: usage_of(name) for name in EVICTED | KEPT}
    if as_json:
        parts = {name: {**usage._asdict(), "evicted": name in EVICTED} for name, usage in usages.items()}
        document = {"schema_version": 1, "path": str(cache_dir()), "cache_mib": limit, "parts": parts}
        click.echo(json.dumps(document, indent=2))
        return
    used = sum(usages[name].bytes for name in EVICTED) / MIB
    click.echo(f"The cache is {cache_dir()}. TAB_CACHE moves it.")
    taken = f"Results take {used:,.1f} of {limit:,g} MiB (cache_mib). The least recently used go first."
    for title, folders in ((taken, EVICTED), ("These are never evicted.", KEPT)):
        click.echo(f"\n{title}")
        for name, about in folders.items():
            usage = usages[name]
            click.echo(f"  {name:<13}{usage.bytes / MIB:>9,.1f} MiB {usage.files:>8,} files   {about}")


@command.command()
@click.option("--max-mib", type=click.FloatRange(min=0), help="The size to keep.  [default: cache_mib]")
@click.option("--all", "everything", is_flag=True, help="Remove every result that can be made again.")
@_options.config
def prune(max_mib: float | None, everything: bool, config_file: Path | None) -> None:
    """Evict the least recently used results. Measurements from cards always stay."""
    from ascendbench.store import eviction

    if everything and max_mib is not None:
        raise click.UsageError("Give --all or --max-mib, but not both.")
    limit = _options.settings_of(config_file, cache_mib=0 if everything else max_mib).cache_mib
    gone = eviction.prune(limit)
    click.echo(f"Removed {gone.files:,} results, which took {gone.bytes / eviction.MIB:,.1f} MiB.")

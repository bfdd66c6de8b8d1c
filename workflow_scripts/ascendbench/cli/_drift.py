"""`tab validate-tasks --drift`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from ascendbench.corpus.drift import EngineKernels
from ascendbench.corpus.spec import load_spec
from ascendbench.corpus.vendoring.archives import Archive, archive_pin, cached_archive, packages
from ascendbench.errors import TabError
from ascendbench.settings import Settings
from ascendbench.store.downloads import cached_file
from ascendbench.store.index import listed_pin


def show_drift(settings: Settings, against: Sequence[str]) -> None:
    """With no release named, each engine's newest."""
    pins = {task_id: load_spec(task_id).upstream for task_id in settings.selected_tasks()}
    for named in against or sorted({pin.package for pin in pins.values()}):
        package, archive = _release(named)
        other = EngineKernels(archive, package)
        counts = Counter[str]()
        pinned = {
            version: EngineKernels(cached_archive(package, settings.local_files, version), package)
            for version in {pin.version for pin in pins.values() if pin.package == package}
        }
        for task_id, pin in pins.items():
            if pin.package == package:
                drift = other.drift_of(pin, pinned[pin.version])
                counts[drift.state] += 1
                click.echo(f"{drift.state:<8} {task_id}  {drift.detail}".rstrip())
        totals = ", ".join(f"{count} {state}" for state, count in counts.most_common())
        click.echo(f"In {archive.name}: {totals or 'no kernel of these tasks'}.")


def _release(named: str) -> tuple[str, Path]:
    """The package and the archive that `vllm`, `vllm==0.35.0` or a path stands for."""
    package, _, version = named.partition("==")
    if package in packages():
        return package, cached_file(listed_pin(archive_pin(package).project, version or None))
    if not Path(named).is_file():
        raise TabError(f"{named} is no file, and none of {', '.join(packages())}, with or without ==VERSION.")
    with Archive(Path(named)) as opened:
        held = [package for package in packages() if opened.module_path(package)]
    if not held:
        raise TabError(f"{named} holds none of {', '.join(packages())}.")
    return held[0], Path(named)

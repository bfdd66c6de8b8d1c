"""Fetch one pinned upstream archive."""

from ascendbench.corpus.vendoring.archives import archive_pins
from ascendbench.provenance.job import Job, run
from ascendbench.store.downloads import fetch


def build(job: Job) -> None:
    pins = archive_pins()
    name = next(name for name, pin in pins.items() if pin.filename == job.wildcards["archive"])
    fetch(pins[name], job.outputs["archive"], job.settings.local_files.get(name))


if __name__ == "__main__":
    run(build)

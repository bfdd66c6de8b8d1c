"""Fetch one pinned upstream archive."""

from ascendbench.corpus.vendoring.archives import archive_pins
from ascendbench.provenance.job import Job, run
from ascendbench.store.downloads import fetch


def build(job: Job) -> None:
    name, pin = next(item for item in archive_pins().items() if item[1].filename == job.wildcards["archive"])
    fetch(pin, job.outputs["archive"], job.settings.local_files.get(name))


if __name__ == "__main__":
    run(build)

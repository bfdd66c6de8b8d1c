"""Grade one task's unmodified kernel for another release than the configured one."""

from ascendbench.provenance.job import Job, run
from try_upstream import build as try_upstream


def build(job: Job) -> None:
    job.settings = job.settings.for_release(job.wildcards["release"])
    try_upstream(job)


if __name__ == "__main__":
    run(build, stored=True)

"""List every task's status."""

from ascendbench.corpus.status import Corpus, TaskStatus
from ascendbench.files import write_json
from ascendbench.models import load_json
from ascendbench.provenance.job import Job, run


def build(job: Job) -> None:
    statuses = [load_json(TaskStatus, path) for path in job.input_lists["statuses"]]
    write_json(job.outputs["corpus"], Corpus.of(statuses).model_dump())


if __name__ == "__main__":
    run(build)

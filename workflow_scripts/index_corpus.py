"""List every task's status."""

from ascendbench.common.files import write_atomic, write_json
from ascendbench.common.models import load_json, load_yaml
from ascendbench.corpus.status import Corpus, TaskStatus
from ascendbench.corpus.task_table import task_table
from ascendbench.provenance.job import Job, run
from ascendbench.schemas.shapes import Shapes


def build(job: Job) -> None:
    statuses = [load_json(TaskStatus, path) for path in job.input_lists["statuses"]]
    write_json(job.outputs["corpus"], Corpus.of(statuses).model_dump())
    shapes = [load_yaml(Shapes, path) for path in job.input_lists["shapes"]]
    write_atomic(job.outputs["table"], task_table(list(zip(statuses, shapes, strict=True))))


if __name__ == "__main__":
    run(build)

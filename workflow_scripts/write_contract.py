"""Write one task's contract."""

from ascendbench.common.files import write_atomic
from ascendbench.common.models import load_yaml
from ascendbench.corpus.contract import contract
from ascendbench.corpus.spec import load_spec
from ascendbench.provenance.job import Job, run
from ascendbench.schemas.shapes import Shapes


def build(job: Job) -> None:
    shapes = load_yaml(Shapes, job.inputs["shapes"])
    write_atomic(
        job.outputs["contract"], contract(load_spec(shapes.task_id), shapes, job.params["obstacles"])
    )


if __name__ == "__main__":
    run(build)

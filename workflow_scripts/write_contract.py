"""Write one task's contract."""

from ascendbench.corpus.contract import contract
from ascendbench.corpus.shapes import Shapes
from ascendbench.corpus.spec import load_spec
from ascendbench.files import write_atomic
from ascendbench.models import load_yaml
from ascendbench.provenance.job import Job, run


def build(job: Job) -> None:
    shapes = load_yaml(Shapes, job.inputs["shapes"])
    write_atomic(job.outputs["contract"], contract(load_spec(job.wildcards["task"]), shapes))


if __name__ == "__main__":
    run(build)

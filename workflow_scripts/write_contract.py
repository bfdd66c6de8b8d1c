"""Write one task's contract."""

from ascendbench.common.files import write_atomic
from ascendbench.common.models import load_yaml
from ascendbench.corpus.contract import contract
from ascendbench.corpus.spec import load_spec
from ascendbench.provenance.job import Job, run
from ascendbench.provenance.records import RESULTS
from ascendbench.schemas.shapes import Shapes
from ascendbench.schemas.survival import known_obstacles


def build(job: Job) -> None:
    shapes = load_yaml(Shapes, job.inputs["shapes"])
    obstacles = known_obstacles(RESULTS, shapes.task_id) if "obstacles" in job.inputs else None
    write_atomic(job.outputs["contract"], contract(load_spec(shapes.task_id), shapes, obstacles))


if __name__ == "__main__":
    run(build)

"""Write one task's contract."""

from ascendbench.corpus.contract import contract
from ascendbench.corpus.shapes import Shapes
from ascendbench.corpus.spec import load_spec
from ascendbench.files import write_atomic
from ascendbench.models import load_yaml
from ascendbench.provenance.job import Job, run
from ascendbench.provenance.records import RESULTS
from ascendbench.survival.results import known_obstacles


def build(job: Job) -> None:
    shapes = load_yaml(Shapes, job.inputs["shapes"])
    obstacles = known_obstacles(RESULTS, shapes.task_id) if "obstacles" in job.inputs else None
    write_atomic(job.outputs["contract"], contract(load_spec(shapes.task_id), shapes, obstacles))


if __name__ == "__main__":
    run(build)

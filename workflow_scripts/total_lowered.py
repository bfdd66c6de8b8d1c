"""Add up the comparisons with the lowered IR, and fail on a difference that has no cause."""

from ascendbench.common.files import write_json
from ascendbench.common.models import load_json
from ascendbench.errors import TabError
from ascendbench.lowered import known
from ascendbench.provenance.job import Job, run
from ascendbench.schemas.lowered import Comparisons


def build(job: Job) -> None:
    launches = []
    for name in ("tasks", "table"):
        found = (item for path in job.input_lists[name] for item in load_json(Comparisons, path).launches)
        part = Comparisons(launches=list(map(known.explained, found)))
        print(f"The {name}: {part.summary()}")
        launches += part.launches
    if unexplained := [item for item in launches if item.agreement == "different"]:
        lines = "".join(f"\n  {item.subject}, {item.kernel}: {item.detail}" for item in unexplained)
        raise TabError(f"Mend the Ascend dialect, or give the cause in lowered/known.py:{lines}")
    write_json(job.outputs["comparisons"], Comparisons(launches=launches).model_dump())


if __name__ == "__main__":
    run(build)

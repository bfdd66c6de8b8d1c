"""Set the releases' survival side by side, and compare the two front ends."""

from ascendbench.common.files import write_json
from ascendbench.common.models import load_json
from ascendbench.provenance.job import Job, run
from ascendbench.schemas.survival import SurvivalByRelease, TaskSurvival


def build(job: Job) -> None:
    tasks = [load_json(TaskSurvival, path) for path in job.input_lists["obstacles"]]
    found = SurvivalByRelease.of(job.settings.soc, tasks)
    write_json(job.outputs["releases"], found.model_dump())
    for survival in found.releases:
        print(f"{survival.label}: {survival.totals.survived} of {survival.totals.tasks} survive unmodified.")
    print(found.routes)


if __name__ == "__main__":
    run(build)

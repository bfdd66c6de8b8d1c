"""Shortlist one port's configurations. A rejected port is a result, and no failure of the job."""

import sys

from ascendbench.common.files import write_atomic, write_json
from ascendbench.display.shortlist import render
from ascendbench.grading.session import Grader
from ascendbench.provenance.job import Job, run
from ascendbench.tuning.prefilter import prefilter_file


def build(job: Job) -> None:
    with Grader(job.settings, job.threads, fresh=job.fresh) as grader, job.solution() as solution:
        result = prefilter_file(grader, job.task_id, solution)
    write_json(job.outputs["shortlist"], result.model_dump())
    write_atomic(job.outputs["table"], render(result, in_full=True))
    job.conclusive = result.status != "inconclusive"
    print(render(result), file=sys.stderr)


if __name__ == "__main__":
    run(build)

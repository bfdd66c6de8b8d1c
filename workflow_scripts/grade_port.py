"""Grade one port. A rejected port is a verdict like any other, and no failure of the job."""

import sys

from ascendbench.common.files import write_json
from ascendbench.grading.session import Grader
from ascendbench.provenance.job import RECALLED, Job, run


def build(job: Job) -> None:
    with Grader(job.settings, job.threads, fresh=job.fresh) as grader, job.solution() as solution:
        verdict = grader.grade_file(job.task_id, solution)
    write_json(job.outputs["verdict"], verdict.model_dump())
    job.conclusive = not verdict.has_fault
    print(*[RECALLED] * grader.recalled, verdict.outcome, *verdict.findings, sep="\n", file=sys.stderr)


if __name__ == "__main__":
    run(build)

"""Grade one port. A rejected port is a verdict like any other, and no failure of the job."""

import sys

from ascendbench.common.files import write_json
from ascendbench.grading.session import Grader
from ascendbench.provenance.job import Job, run


def build(job: Job) -> None:
    with Grader(job.settings, job.threads) as grader:
        verdict = grader.grade_file(job.wildcards["port"].partition("/")[0], job.inputs["solution"])
    write_json(job.outputs["verdict"], verdict.model_dump())
    job.conclusive = not verdict.inconclusive
    print(verdict.outcome, *verdict.findings, sep="\n", file=sys.stderr)


if __name__ == "__main__":
    run(build)

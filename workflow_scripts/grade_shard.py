"""Grade those of a shard's ports whose verdicts are stale. A rejected port is no failure of the job."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from ascendbench import paths
from ascendbench.common.files import file_digest, write_json
from ascendbench.errors import TabError
from ascendbench.grading.pool import Graders
from ascendbench.grading.session import ungraded
from ascendbench.provenance import progress
from ascendbench.provenance.grades import Grades
from ascendbench.provenance.job import Job, run
from ascendbench.provenance.records import Shard
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.verdict import Verdict
from ascendbench.submissions.configured import Submission
from ascendbench.submissions.json_lines import ChangedSubmission


def verdict_of(submission: Submission, port: str, graders: Graders, job: Job, fresh: bool) -> Verdict:
    solution = submission.ports[port]
    task = paths.TASKS / solution.task_id
    if (completion := submission.completion(solution.path)) is not None:
        given = {"completion": completion}
    else:
        try:
            given = {"source": submission.text(solution.path)}
        except TabError as error:
            message = str(error).replace(str(solution.path), solution.path.name)
            return ungraded(task, job.settings, Finding(kind="unreadable", message=message))
    return graders.grade(task, given, job.settings, fresh=fresh)


def build(job: Job) -> None:
    submission = Submission.open(job.inputs["submission"])
    ports = job.params["ports"]
    if not submission.ports.keys() >= set(ports):
        raise ChangedSubmission(submission.origin)
    grades = Grades(submission, job.settings)

    def grade(port: str) -> None:
        fresh = job.fresh or grades.is_forced(port)
        if fresh or not grades.stands(port):
            planned = grades.planned(port)
            verdict = verdict_of(submission, port, graders, job, fresh)
            grades.keep(port, planned, verdict)
            progress.tally(str(job.outputs["verdicts"]))
            sys.stderr.write(f"{port}: {verdict.outcome} {verdict.reason}".rstrip() + "\n")

    with closing(Graders(job.threads)) as graders, ThreadPoolExecutor(job.threads) as threads:
        list(threads.map(grade, ports))
    hashes = {port: file_digest(Path(grades.verdict_path(port))) for port in ports}
    write_json(job.outputs["verdicts"], Shard(verdicts=hashes).model_dump())


if __name__ == "__main__":
    run(build)

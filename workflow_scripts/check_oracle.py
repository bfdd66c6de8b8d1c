"""Check one task's oracle against its vendored kernel, and write its golden outputs, status and shapes."""

from ascendbench.common.files import write_atomic, write_json
from ascendbench.errors import TabError
from ascendbench.provenance.job import Job, run


def build(job: Job) -> None:
    from ascendbench.corpus.describe import shapes_of
    from ascendbench.corpus.task import load_task
    from ascendbench.corpus.verification import verify

    task = load_task(job.wildcards["task"])
    hidden = task.hidden_cases(job.settings.secret(), job.settings.hidden_cases)
    status = verify(task, job.inputs["kernel"].absolute(), hidden, job.outputs["golden"])
    if status.status != "verified" and not task.spec.exemption:
        raise TabError(
            f"{task.id} and its upstream kernel disagree. Mend the task, or give it an exemption.\n"
            f"{status.cause}"
        )
    write_json(job.outputs["status"], status.model_dump())
    write_atomic(job.outputs["shapes"], shapes_of(task).to_yaml())


if __name__ == "__main__":
    run(build, stored=True)

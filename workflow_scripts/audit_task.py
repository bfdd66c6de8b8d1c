"""Grade mutants of one task's upstream kernel, and trivial outputs."""

from ascendbench.common.files import write_json
from ascendbench.provenance.job import Job, run


def build(job: Job) -> None:
    from ascendbench.corpus.audit.task_audit import audit_task
    from ascendbench.corpus.task import load_task

    task = load_task(job.wildcards["task"])
    hidden = task.hidden_cases(job.settings.secret(), job.settings.hidden_cases)
    asked = job.settings.audit
    audit = audit_task(task, job.inputs["kernel"].absolute(), hidden, asked.mutants, asked.seed, asked.kinds)
    write_json(job.outputs["audit"], audit.model_dump())


if __name__ == "__main__":
    run(build, stored=True)

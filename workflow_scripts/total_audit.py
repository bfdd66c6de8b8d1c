"""Add up the tasks' audits."""

from ascendbench.common.files import write_json
from ascendbench.common.models import load_json
from ascendbench.corpus.audit.results import Audit, TaskAudit
from ascendbench.provenance.job import Job, run


def build(job: Job) -> None:
    audit = Audit.of([load_json(TaskAudit, path) for path in job.input_lists["audits"]])
    write_json(job.outputs["audit"], audit.model_dump())
    print(
        f"{audit.killed} of {audit.mutants} mutants were killed, and {audit.equivalent} of the rest are "
        f"judged equivalent. {audit.trivial_passes} trivial outputs passed."
    )


if __name__ == "__main__":
    run(build)

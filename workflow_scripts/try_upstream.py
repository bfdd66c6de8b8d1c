"""Grade one task's unmodified kernel on the Ascend toolchain."""

from ascendbench.common.files import write_json
from ascendbench.provenance.job import Job, run


def build(job: Job) -> None:
    from ascendbench.corpus.task import load_task
    from ascendbench.survival.grading import grade_upstream

    task = load_task(job.wildcards["task"])
    toolchain = job.settings.toolchain_in_use()
    verdict, survival = grade_upstream(
        task, job.inputs["kernel"].absolute(), job.settings, toolchain, job.threads
    )
    write_json(job.outputs["verdict"], verdict.model_dump())
    write_json(job.outputs["obstacles"], survival.model_dump())
    job.conclusive = not verdict.has_fault


if __name__ == "__main__":
    run(build, stored=True)

"""Hold one task's vendored kernel to its oracle on every case of a full grade."""

from ascendbench.common.files import write_json
from ascendbench.errors import TabError
from ascendbench.provenance.job import Job, run


def build(job: Job) -> None:
    from ascendbench.corpus.task import load_task
    from ascendbench.survival.full_size import check_full_size

    task = load_task(job.wildcards["task"])
    result = check_full_size(task, job.inputs["kernel"].absolute(), job.settings, job.threads)
    problems = [
        f"{case.correctness_reason} {case.params}" for case in result.cases if not case.correctness_passed
    ]
    if problems and not task.spec.exemption:
        raise TabError(
            "\n".join([f"{task.id}'s own upstream kernel fails it, so a port may too.", *problems])
        )
    write_json(job.outputs["cases"], result.model_dump())


if __name__ == "__main__":
    run(build, stored=True)

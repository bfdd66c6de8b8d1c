"""Hold the executor to the compiler's lowered IR, on one task's kernel and on its worked port."""

from ascendbench.common.files import write_json
from ascendbench.provenance.job import Job, run
from ascendbench.toolchain.installation import Toolchain


def build(job: Job) -> None:
    from ascendbench.corpus.task import load_task
    from ascendbench.lowered.subjects import Subjects

    subjects = Subjects(job.settings, Toolchain.pinned(job.settings.local_files))
    task = load_task(job.wildcards["task"])
    subjects.upstream(task, job.inputs["kernel"].absolute())
    for path in job.input_lists["example"]:
        subjects.port(task, path.absolute())
    write_json(job.outputs["comparisons"], subjects.results().model_dump())


if __name__ == "__main__":
    run(build, stored=True)

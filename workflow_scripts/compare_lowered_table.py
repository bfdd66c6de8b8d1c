"""Hold the executor to the compiler's lowered IR, on one part of the table of ops."""

import itertools

from ascendbench.common.files import write_json
from ascendbench.lowered import table
from ascendbench.provenance.job import Job, run
from ascendbench.toolchain.installation import Toolchain


def build(job: Job) -> None:
    from ascendbench.lowered.subjects import Subjects

    subjects = Subjects(job.settings, Toolchain.pinned(job.settings.local_files))
    subjects.table(itertools.islice(table.rows(), int(job.wildcards["part"]), None, job.params["parts"]))
    write_json(job.outputs["comparisons"], subjects.results().model_dump())


if __name__ == "__main__":
    run(build, stored=True)

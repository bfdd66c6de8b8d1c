"""Install the pinned Ascend toolchain into the cache, and note its versions."""

from ascendbench.ascend import toolchain
from ascendbench.files import write_json
from ascendbench.provenance.job import Job, run


def build(job: Job) -> None:
    toolchain.install(toolchain.own_files(job.settings.local_files))
    write_json(job.outputs["versions"], {"schema_version": 1, "versions": toolchain.versions()})


if __name__ == "__main__":
    run(build)

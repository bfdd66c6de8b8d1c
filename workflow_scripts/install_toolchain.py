"""Install the pinned Ascend toolchain into the cache, and note its versions."""

from ascendbench.common.files import write_json
from ascendbench.provenance.job import Job, run
from ascendbench.toolchain import installation


def build(job: Job) -> None:
    installation.install(installation.own_files(job.settings.local_files))
    write_json(job.outputs["versions"], {"schema_version": 1, "versions": installation.versions()})


if __name__ == "__main__":
    run(build)

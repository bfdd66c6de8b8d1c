"""Install the pinned Ascend toolchain into the cache, and note its versions."""

from ascendbench.common.files import write_json
from ascendbench.provenance.job import Job, run
from ascendbench.toolchain import pins


def build(job: Job) -> None:
    job.settings.toolchain_in_use().install()
    write_json(job.outputs["versions"], {"schema_version": 1, "versions": pins.versions()})


if __name__ == "__main__":
    run(build)

"""Cut one task's kernel out of its upstream archive."""

from ascendbench.common.files import write_atomic, write_json
from ascendbench.corpus.spec import load_spec
from ascendbench.corpus.vendoring import vendor
from ascendbench.provenance.job import Job, run


def build(job: Job) -> None:
    piece = vendor(load_spec(job.wildcards["task"]).upstream, job.inputs["archive"])
    write_atomic(job.outputs["kernel"], piece.source)
    write_json(job.outputs["origin"], piece.model_dump(exclude={"source"}))


if __name__ == "__main__":
    run(build)

"""Score one submission over the whole catalogue."""

from ascendbench.files import write_atomic, write_json
from ascendbench.grading.verdict import Verdict
from ascendbench.models import load_json
from ascendbench.provenance.job import Job, run
from ascendbench.scoring.score import score
from ascendbench.scoring.tables import to_csv


def build(job: Job) -> None:
    verdicts = [load_json(Verdict, path) for path in job.input_lists["verdicts"]]
    result = score(job.wildcards["submission"], verdicts, job.settings)
    write_json(job.outputs["score"], result.model_dump())
    write_atomic(job.outputs["table"], to_csv(result))


if __name__ == "__main__":
    run(build)

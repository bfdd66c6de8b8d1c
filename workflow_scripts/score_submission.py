"""Score one submission over the whole catalogue, with those of its measurements that still hold."""

from ascendbench.common.files import write_atomic, write_json
from ascendbench.common.models import load_json
from ascendbench.provenance.job import Job, run
from ascendbench.schemas.measurement import Measurement
from ascendbench.schemas.verdict import Verdict
from ascendbench.scoring.samples import Sample
from ascendbench.scoring.spreadsheet import to_csv
from ascendbench.scoring.submitted import submitted
from ascendbench.scoring.totals import score
from ascendbench.submissions.configured import Submission


def build(job: Job) -> None:
    submission = Submission.open(job.inputs["submission"])
    samples = {}
    for path in job.input_lists["verdicts"]:
        port, profile = path.parent.relative_to(job.outputs["score"].parent), path.with_name("profile.json")
        measurement = load_json(Measurement, profile) if profile in job.input_lists["measurements"] else None
        name = port.name if len(port.parts) > 1 else None
        samples[port.as_posix()] = Sample(load_json(Verdict, path), measurement, name)
    result = score(submission.name, list(samples.values()), job.settings)
    write_json(job.outputs["score"], result.model_dump())
    write_atomic(job.outputs["table"], to_csv(result))
    write_json(job.outputs["submitted"], submitted(submission, samples, job.settings).model_dump())


if __name__ == "__main__":
    run(build)

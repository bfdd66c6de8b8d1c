"""Score one submission over the whole catalogue, with those of its measurements that still hold."""

from ascendbench.common.files import write_atomic, write_json
from ascendbench.common.models import load_json
from ascendbench.provenance.job import Job, run
from ascendbench.provenance.records import Shard
from ascendbench.schemas.measurement import Measurement
from ascendbench.schemas.verdict import Verdict
from ascendbench.scoring.rows import write_rows
from ascendbench.scoring.samples import Sample, for_scoring
from ascendbench.scoring.spreadsheet import to_csv
from ascendbench.scoring.submitted import submitted
from ascendbench.scoring.totals import score
from ascendbench.submissions.configured import Submission


def build(job: Job) -> None:
    submission, measured = Submission.open(job.inputs["submission"]), set(job.input_lists["measurements"])
    # A file that is still being written may have more lines by now.
    graded = {port for path in job.input_lists["shards"] for port in load_json(Shard, path).verdicts}
    samples = {}
    for port in filter(graded.__contains__, submission.ports):
        folder = job.outputs["score"].parent / port
        profile, verdict = folder / "profile.json", for_scoring(load_json(Verdict, folder / "verdict.json"))
        measurement = load_json(Measurement, profile) if profile in measured else None
        samples[port] = Sample(verdict, measurement, port.partition("/")[2] or None)
    result = score(submission.name, list(samples.values()), job.settings)
    write_json(job.outputs["score"], result.model_dump())
    write_atomic(job.outputs["table"], to_csv(result))
    write_rows(job.outputs["samples"], submission, samples)
    write_json(job.outputs["submitted"], submitted(submission, samples, job.settings).model_dump())


if __name__ == "__main__":
    run(build)

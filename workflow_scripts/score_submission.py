"""Score one submission over its whole suite, with those of its measurements that still hold."""

from ascendbench.common.files import file_digest, write_atomic, write_json
from ascendbench.common.models import load_json
from ascendbench.errors import HarnessFault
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
    shards = (load_json(Shard, path).verdicts for path in job.input_lists["shards"])
    graded, samples = {port: hashed for shard in shards for port, hashed in shard.items()}, {}
    # A file that is still being written may have more ports by now.
    for port in filter(graded.__contains__, submission.ports):
        path = job.outputs["score"].parent / port / "verdict.json"
        # A shared file system may show an old file for a while.
        if file_digest(path) != graded[port]:
            raise HarnessFault(f"{path} is not as its shard left it. Run again.")
        profile, verdict = path.with_name("profile.json"), for_scoring(load_json(Verdict, path))
        measurement = load_json(Measurement, profile) if profile in measured else None
        samples[port] = Sample(verdict, measurement, port.partition("/")[2] or None)
    result = score(submission.name, list(samples.values()), job.settings)
    write_json(job.outputs["score"], result.model_dump())
    write_atomic(job.outputs["table"], to_csv(result))
    write_rows(job.outputs["samples"], submission, samples)
    write_json(job.outputs["submitted"], submitted(submission, samples, job.settings).model_dump())


if __name__ == "__main__":
    run(build)

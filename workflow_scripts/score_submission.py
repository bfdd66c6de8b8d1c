"""Score one submission over its whole suite, with those of its measurements that still hold."""

from dataclasses import replace

from ascendbench.common.files import file_digest, write_atomic, write_json
from ascendbench.common.models import load_json
from ascendbench.errors import HarnessFault
from ascendbench.provenance.job import Job, run
from ascendbench.provenance.records import Shard
from ascendbench.scoring.rows import write_rows
from ascendbench.scoring.samples import Sample, for_scoring
from ascendbench.scoring.spreadsheet import to_csv
from ascendbench.scoring.submitted import submitted
from ascendbench.scoring.totals import score
from ascendbench.submissions.configured import Submission


def samples_of(submission: Submission, job: Job) -> dict[str, Sample]:
    folder = job.outputs["score"].parent
    measured = set(job.input_lists["measurements"])
    graded: dict[str, str] = {}
    for path in job.input_lists["shards"]:
        graded |= load_json(Shard, path).verdicts
    samples = {}
    for port in submission.ports:
        # A file that is still being written may have more ports by now.
        if port not in graded:
            continue
        path = folder / port / "verdict.json"
        # A shared file system may show an old file for a while.
        if file_digest(path) != graded[port]:
            raise HarnessFault(f"{path} is not as its shard left it. Run again.")
        sample = Sample.load(folder, port, measured)
        samples[port] = replace(sample, verdict=for_scoring(sample.verdict))
    return samples


def build(job: Job) -> None:
    submission = Submission.open(job.inputs["submission"])
    samples = samples_of(submission, job)
    result = score(submission.name, list(samples.values()), job.settings)
    write_json(job.outputs["score"], result.model_dump())
    write_atomic(job.outputs["table"], to_csv(result))
    write_rows(job.outputs["samples"], submission, samples)
    write_json(job.outputs["submitted"], submitted(submission, samples, job.settings).model_dump())


if __name__ == "__main__":
    run(build)

"""Check and time one port on a card. After the last try, a failure is a result like any other."""

import os
import sys

from ascendbench.common.files import write_json
from ascendbench.common.models import load_json
from ascendbench.device import reuse
from ascendbench.device.node import measure, obstacle, unmeasured
from ascendbench.display.measurement import lines_of
from ascendbench.errors import HarnessFault
from ascendbench.provenance.job import RECALLED, Job, run
from ascendbench.provenance.measured import LOST
from ascendbench.schemas.shortlist import Prefilter
from ascendbench.schemas.verdict import Verdict
from ascendbench.store import measurements


def build(job: Job) -> None:
    verdict = load_json(Verdict, job.inputs["verdict"])
    prefilter = load_json(Prefilter, job.inputs["prefilter"])
    key = reuse.key_of(job.params["subject"], job.params, prefilter)
    tries_left = int(os.environ["TRIES_LEFT"])
    if not job.fresh and not obstacle(verdict, prefilter) and (measurement := measurements.latest(key)):
        print(RECALLED, file=sys.stderr)
    elif tries_left:
        with job.solution() as solution:
            measurement = measure(solution, verdict, prefilter, job.settings, job.threads)
        if measurement.is_final:
            measurements.keep(key, measurement)
    else:
        measurement = unmeasured(verdict.task_id, prefilter.solution_sha256, job.settings, "failed", LOST)
    job.conclusive = measurement.status != "failed"
    if not job.conclusive and tries_left > 1:
        raise HarnessFault(measurement.failure)
    if verdict.inconclusive:
        # The next run grades it again, and may then have a port to time.
        job.conclusive = False
    write_json(job.outputs["profile"], measurement.model_dump())
    print(*lines_of(measurement), sep="\n", file=sys.stderr)


if __name__ == "__main__":
    run(build)

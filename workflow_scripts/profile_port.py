"""Check and time one port on a card. After the last try, a failure is a result like any other."""

import os
import sys

from ascendbench.common.files import write_json
from ascendbench.common.models import load_json
from ascendbench.device.node import measure
from ascendbench.display.measurement import lines_of
from ascendbench.errors import HarnessFault
from ascendbench.provenance.job import Job, run
from ascendbench.schemas.shortlist import Prefilter
from ascendbench.schemas.verdict import Verdict


def build(job: Job) -> None:
    verdict, prefilter = (
        load_json(Verdict, job.inputs["verdict"]),
        load_json(Prefilter, job.inputs["prefilter"]),
    )
    measurement = measure(job.inputs["solution"], verdict, prefilter, job.settings, job.threads)
    job.conclusive = measurement.status != "failed"
    if not job.conclusive and int(os.environ["TRIES_LEFT"]):
        raise HarnessFault(measurement.failure)
    write_json(job.outputs["profile"], measurement.model_dump())
    print(*lines_of(measurement), sep="\n", file=sys.stderr)


if __name__ == "__main__":
    run(build)

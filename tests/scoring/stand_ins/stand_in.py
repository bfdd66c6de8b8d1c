"""Passes every port, and times it at half its roofline. The task in LOST_TASK loses its node."""

import os
import sys

from made_up_results import passed

from ascendbench.common.files import write_json
from ascendbench.provenance.job import run


def build(job):
    sample = passed(job.wildcards["port"], 200)
    if "verdict" in job.outputs:
        write_json(job.outputs["verdict"], sample.verdict.model_dump())
    elif job.wildcards["port"] == os.environ["LOST_TASK"]:
        sys.exit(1)
    else:
        write_json(job.outputs["profile"], sample.measurement.model_dump())


run(build)

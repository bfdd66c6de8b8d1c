"""Write the report: a static site of the results that this run asks for."""

from ascendbench.common.files import write_atomic
from ascendbench.provenance.job import Job, run
from ascendbench.reporting.results import load_results
from ascendbench.reporting.site import pages


def build(job: Job) -> None:
    for name, text in pages(load_results(job.input_lists), job.settings.suite_name()):
        write_atomic(job.outputs[name], text)
    print(f"The report is {job.outputs['index.html'].absolute()}")


if __name__ == "__main__":
    run(build)

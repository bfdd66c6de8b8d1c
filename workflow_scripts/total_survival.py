"""Count the unmodified kernels that survive, and score them as the submission `upstream`."""

from ascendbench.common.files import write_atomic, write_json
from ascendbench.common.models import load_json
from ascendbench.corpus import obstacles
from ascendbench.provenance.job import Job, run
from ascendbench.schemas.survival import Survival, TaskSurvival
from ascendbench.schemas.verdict import Verdict
from ascendbench.scoring.samples import Sample
from ascendbench.scoring.spreadsheet import to_csv
from ascendbench.scoring.totals import score
from ascendbench.submissions.configured import UPSTREAM


def build(job: Job) -> None:
    survival = Survival.of(
        job.settings.soc, [load_json(TaskSurvival, path) for path in job.input_lists["obstacles"]]
    )
    samples = [Sample(load_json(Verdict, path)) for path in job.input_lists["verdicts"]]
    result = score(UPSTREAM, samples, job.settings)
    efficiencies = {task.task_id: task.predicted_efficiency for task in result.tasks}
    write_json(job.outputs["survival"], survival.model_dump())
    write_json(job.outputs["score"], result.model_dump())
    write_atomic(job.outputs["table"], to_csv(result))
    write_atomic(job.outputs["known"], obstacles.to_yaml(survival, efficiencies))
    totals = survival.totals
    causes = ", ".join(f"{cause.replace('_', ' ')} {count}" for cause, count in totals.by_cause.items())
    survivors = f"{totals.survived} of {totals.tasks} kernels survive unmodified"
    print(f"{survivors}; {totals.inconclusive} are inconclusive.")
    print(f"First obstacles: {causes}.")


if __name__ == "__main__":
    run(build)

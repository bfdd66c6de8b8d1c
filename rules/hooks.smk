# Snakemake runs these under its lock, and never in a dry run. Nothing else in the rules writes a file.
from ascendbench.common.models import load_json
from ascendbench.device.backends import usable_backend
from ascendbench.provenance.measured import LOST, MeasuredPort
from ascendbench.provenance.workspace import forget_removed_ports
from ascendbench.schemas.measurement import Measurement
from ascendbench.schemas.score import Score


def forced_by_user():
    asked = workflow.dag_settings
    if asked.forceall:
        return [rule.name for rule in workflow.rules]
    return [*asked.forcerun, *(asked.targets if asked.forcetargets else ())]


def start_run():
    jobs = list(workflow.dag.jobs)
    device_jobs = [
        job for job in workflow.dag.needrun_jobs() if job.rule.name == "profile_port"
    ]
    if device_jobs and workflow.local_exec and SETTINGS.device.backend == "npu":
        usable_backend("npu", SETTINGS.device)
    for job in device_jobs:
        MeasuredPort(
            SUBMISSIONS[job.wildcards.submission], job.wildcards.port, SETTINGS
        ).secure()
    runs.force(forced_by_user())
    made = [str(path) for job in jobs if (path := job.output.get("record"))]
    runs.remember(sorted(map(str, targets())), dict(config), made)
    scoring = (job for job in jobs if job.rule.name == "score_submission")
    forget_removed_ports(SUBMISSIONS[job.wildcards.submission] for job in scoring)


def end_run():
    from ascendbench.display.score import show

    if targets() <= {"all", "profile"}:
        for name in SUBMISSIONS:
            show(load_json(Score, Path(f"results/submissions/{name}/score.json")))
    files = (path for name in SUBMISSIONS for path in awaited_measurements(name))
    if lost := [
        path for path in files if load_json(Measurement, Path(path)).failure == LOST
    ]:
        stop(f"{lost[0]}: {LOST} The next run tries again.", code=1)


onstart:
    try:
        start_run()
    except TabError as error:
        stop(error)


onsuccess:
    end_run()

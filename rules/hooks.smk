# Snakemake runs these under its lock, and never in a dry run. Nothing else in the rules writes a file.
from ascendbench.common.models import load_json
from ascendbench.device.backends import usable_backend
from ascendbench.provenance import progress
from ascendbench.provenance.measured import LOST, MeasuredPort
from ascendbench.provenance.workspace import forget_removed_ports
from ascendbench.schemas.measurement import Measurement
from ascendbench.schemas.score import Score


def drop_default_rate_limit():
    """With a limit, each finished job leaves a timer that wakes the scheduler every second, for good.

    After a few dozen jobs that takes a third of a core. Ours never start as fast as the default allows.
    """
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def start_run():
    drop_default_rate_limit()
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
    shards = [job.wildcards for job in jobs if job.rule.name == "grade_shard"]
    made += [
        GRADES[shard.submission].record_path(port)
        for shard in shards
        for port in ports_in(shard)
    ]
    runs.remember(sorted(map(str, targets())), dict(config), made)
    scoring = (job for job in jobs if job.rule.name == "score_submission")
    for name in (job.wildcards.submission for job in scoring):
        forget_removed_ports(SUBMISSIONS[name], len(shards_of(name)))
    names = dict.fromkeys(shard.submission for shard in shards)
    for problem in (
        problem for name in names for problem in SUBMISSIONS[name].problems
    ):
        print(f"warning: {problem}", file=sys.stderr)
    for name in () if SETTINGS.tasks else names:
        if left_out := SUBMISSIONS[name].of_other_suites(SETTINGS.suite_name()):
            print(f"warning: {left_out}", file=sys.stderr)
    progress.report_until_exit(sum(len(stale_ports(name)) for name in names))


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

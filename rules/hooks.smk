# Snakemake runs these under its lock, and never in a dry run. Nothing else in the rules writes a file.
from ascendbench.common.models import load_json
from ascendbench.device.backends import usable_backend
from ascendbench.provenance import progress
from ascendbench.provenance.measured import LOST, MeasuredPort
from ascendbench.provenance.workspace import forget_removed_ports, warnings_about
from ascendbench.schemas.measurement import Measurement
from ascendbench.schemas.score import Score


def drop_default_rate_limit():
    """With a limit, each finished job leaves a timer that wakes the scheduler every second, for good.

    After a few dozen jobs that takes a third of a core. Ours never start as fast as the default allows.
    """
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def wildcards_of(rule, jobs):
    return [job.wildcards for job in jobs if job.rule.name == rule]


def prepare_for_cards():
    ports = wildcards_of("profile_port", workflow.dag.needrun_jobs())
    if ports and workflow.local_exec and SETTINGS.device.backend == "npu":
        usable_backend("npu", SETTINGS.device)
    for each in ports:
        MeasuredPort(SUBMISSIONS[each.submission], each.port, SETTINGS).secure()


def records_of(jobs):
    outputs = (job.output.get("record") for job in jobs)
    found = [str(path) for path in outputs if path]
    for shard in wildcards_of("grade_shard", jobs):
        found += map(GRADES[shard.submission].record_path, ports_in(shard))
    return found


def start_run():
    drop_default_rate_limit()
    prepare_for_cards()
    jobs = list(workflow.dag.jobs)
    runs.force(forced_by_user())
    runs.remember(sorted(map(str, targets())), dict(config), records_of(jobs))
    for scoring in wildcards_of("score_submission", jobs):
        name = scoring.submission
        forget_removed_ports(SUBMISSIONS[name], len(shards_of(name)))
    shards = wildcards_of("grade_shard", jobs)
    names = dict.fromkeys(shard.submission for shard in shards)
    for name in names:
        for warning in warnings_about(SUBMISSIONS[name], SETTINGS):
            print(f"warning: {warning}", file=sys.stderr)
    progress.report_until_exit(sum(len(stale_ports(name)) for name in names))


def end_run():
    from ascendbench.display.score import show

    if targets() <= {"all", "profile"}:
        for name in SUBMISSIONS:
            show(load_json(Score, Path(f"results/submissions/{name}/score.json")))
    for name in SUBMISSIONS:
        for path in awaited_measurements(name):
            if load_json(Measurement, Path(path)).failure == LOST:
                stop(f"{path}: {LOST} The next run tries again.", code=1)


onstart:
    try:
        start_run()
    except TabError as error:
        stop(error)


onsuccess:
    end_run()

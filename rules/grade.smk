from ascendbench.provenance.grades import Grades

GRADES = {name: Grades(each, SETTINGS) for name, each in SUBMISSIONS.items()}


def shards_of(submission):
    return [f"{submission}/{n}" for n in range(len(GRADES[submission].shards))]


def shard_files(submission):
    return expand("results/shards/{shard}.json", shard=shards_of(submission))


@functools.cache
def shard_by_port(submission):
    pairs = zip(shards_of(submission), GRADES[submission].shards)
    return {port: shard for shard, ports in pairs for port in ports}


def shard_of(wildcards):
    if shard := shard_by_port(wildcards.submission).get(wildcards.port):
        return shard
    stop(f"{wildcards.submission} has no port {wildcards.port} among this run's tasks.")


def ports_in(wildcards):
    return GRADES[wildcards.submission].shards[int(wildcards.shard)]


def tasks_in(wildcards):
    return sorted({port.partition("/")[0] for port in ports_in(wildcards)})


@functools.cache
def stale_ports(submission):
    """Snakemake knows a shard, and not the verdicts in it. Their own records say which to redo."""
    grades = GRADES[submission]
    forced = set(runs.relative(forced_by_user()))
    return [
        port
        for port in ports_of(submission)
        if forced & {"grade_port", "grade_shard", grades.verdict_path(port)}
        or not grades.stands(port)
    ]


def graded_shards(submission):
    shards = shard_by_port(submission)
    stale = {shards[port] for port in stale_ports(submission)}
    workflow.dag.forcefiles.update(records("grade_shard", stale))
    return records("grade_shard", shards_of(submission))


def graded():
    shards = (path for name in SUBMISSIONS for path in graded_shards(name))
    return [record("install_toolchain"), *contracted(ported_tasks()), *shards]


def record_of_its_shard(wildcards):
    graded_shards(wildcards.submission)
    return record("grade_shard", shard_of(wildcards))


def graders_of(wildcards):
    is_here = workflow.local_exec and not workflow.remote_exec
    cores = workflow.cores if is_here else SETTINGS.shards.cores
    return min(cores, len(ports_in(wildcards)))


rule grade_shard:
    """Grade some hundred ports on warm graders. Each verdict is written at once, and is no output that Snakemake would delete."""
    input:
        statuses=lambda wildcards: expand(
            "results/tasks/{task}/status.json", task=tasks_in(wildcards)
        ),
        toolchain="results/toolchain.json",
        submission=lambda wildcards: sources(SUBMISSIONS[wildcards.submission].origin),
        config=configs(*GRADING_CONFIGS),
    output:
        verdicts="results/shards/{submission}/{shard}.json",
        record=record("grade_shard", "{submission}/{shard}"),
    log:
        log_of("grade_shard", "{submission}/{shard}"),
    threads: graders_of
    resources:
        mem_mb=lambda wildcards, threads: 8000 * threads,
        # In minutes. Few grades take two.
        runtime=lambda wildcards, threads: 30 + 2 * len(ports_in(wildcards)) // threads,
    params:
        ports=ports_in,
        job=job_of("grade_shard", submission=origin_of),
    shell:
        RUN_SCRIPT


rule grade_port:
    """Lets one verdict be a target. Its shard has written it."""
    input:
        record_of_its_shard,
    output:
        update("results/submissions/{submission}/{port}/verdict.json"),
    localrule: True
    shell:
        "true"

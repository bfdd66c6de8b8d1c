def solution_of(wildcards):
    """Its date does not count: the recipe has its hash."""
    return ancient(
        str(SUBMISSIONS[wildcards.submission].ports[wildcards.port].path.absolute())
    )


def status_of(wildcards):
    return f"results/tasks/{wildcards.port.partition('/')[0]}/status.json"


rule grade_port:
    """Grade a port of a task that upstream has been checked against."""
    input:
        solution=solution_of,
        status=status_of,
        toolchain="results/toolchain.json",
    output:
        verdict="results/submissions/{submission}/{port}/verdict.json",
        record=record("grade_port", "{submission}/{port}"),
    log:
        log_of("grade_port", "{submission}/{port}"),
    benchmark:
        "results/benchmarks/grade_port/{submission}/{port}.tsv"
    params:
        **job_of("grade_port"),
    shell:
        RUN_SCRIPT

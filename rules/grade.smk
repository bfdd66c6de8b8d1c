def status_of(wildcards):
    return f"results/tasks/{wildcards.port.partition('/')[0]}/status.json"


rule grade_port:
    """Grade a port of a task that upstream has been checked against."""
    input:
        status=status_of,
        toolchain="results/toolchain.json",
    output:
        verdict="results/submissions/{submission}/{port}/verdict.json",
        record=record("grade_port", "{submission}/{port}"),
    log:
        log_of("grade_port", "{submission}/{port}"),
    params:
        **job_of("grade_port"),
    shell:
        RUN_SCRIPT

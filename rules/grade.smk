def graded():
    return [
        record("install_toolchain"),
        *contracted(ported_tasks()),
        *records("grade_port", all_ports()),
    ]


rule grade_port:
    """Grade a port of a task that upstream has been checked against."""
    input:
        status=lambda wildcards: f"results/tasks/{task_of(wildcards)}/status.json",
        toolchain="results/toolchain.json",
        solution=solution,
        task=task_sources,
        config=configs(*GRADING_CONFIGS),
    output:
        verdict="results/submissions/{submission}/{port}/verdict.json",
        record=record("grade_port", "{submission}/{port}"),
    log:
        log_of("grade_port", "{submission}/{port}"),
    params:
        code=code("grade_port"),
        solution=solution_hash,
        task=task_hash,
        config=config_digest(*GRADING_CONFIGS),
        settings=settings(*GRADING_SETTINGS),
        constants=SETTINGS.tuning.constants_id(),
        libraries=libraries(),
        job=port_job_of("grade_port"),
    shell:
        RUN_SCRIPT

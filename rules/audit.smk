def audited():
    return [*checked(), *records("audit_task", TASKS), record("total_audit")]


rule audit_task:
    """Grade mutants of the vendored kernel, and trivial outputs."""
    input:
        kernel="results/tasks/{task}/kernel.py",
        status="results/tasks/{task}/status.json",
        task=task_sources,
        config=configs("tolerances.yaml"),
        equivalents=lambda wildcards: sources(*recipes.equivalents(wildcards.task)),
    output:
        audit="results/tasks/{task}/audit.json",
        record=record("audit_task", "{task}"),
    log:
        log_of("audit_task", "{task}"),
    params:
        code=code("audit_task"),
        task=task_hash,
        config=config_digest("tolerances.yaml"),
        equivalents=lambda wildcards: recipes.contents(
            recipes.equivalents(wildcards.task)
        ),
        settings=settings("hidden_cases", "audit"),
        libraries=libraries("triton"),
        job=job_of("audit_task"),
    shell:
        RUN_SCRIPT


rule total_audit:
    """Add up the tasks' audits."""
    input:
        audits=expand("results/tasks/{task}/audit.json", task=TASKS),
    output:
        audit="results/audit.json",
        record=record("total_audit"),
    log:
        log_of("total_audit"),
    params:
        code=code("total_audit"),
        job=job_of("total_audit"),
    shell:
        RUN_SCRIPT

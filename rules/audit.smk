rule audit_task:
    """Grade mutants of the vendored kernel, and trivial outputs."""
    input:
        kernel="results/tasks/{task}/kernel.py",
        status="results/tasks/{task}/status.json",
    output:
        audit="results/tasks/{task}/audit.json",
        record=record("audit_task", "{task}"),
    log:
        log_of("audit_task", "{task}"),
    params:
        **job_of("audit_task"),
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
        **job_of("total_audit"),
    shell:
        RUN_SCRIPT

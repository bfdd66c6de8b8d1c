from ascendbench.corpus.obstacles import known_obstacles


rule check_oracle:
    """Hold the vendored kernel to the oracle, on every correctness case and on hidden draws."""
    input:
        kernel="results/tasks/{task}/kernel.py",
        task=task_sources,
        config=configs("tolerances.yaml"),
    output:
        golden="results/tasks/{task}/golden.safetensors",
        status="results/tasks/{task}/status.json",
        shapes="results/tasks/{task}/shapes.yaml",
        record=record("check_oracle", "{task}"),
    log:
        log_of("check_oracle", "{task}"),
    params:
        code=code("check_oracle"),
        task=task_hash,
        config=config_digest("tolerances.yaml"),
        settings=settings("hidden_cases"),
        libraries=libraries("triton"),
        job=job_of("check_oracle"),
    shell:
        RUN_SCRIPT


rule write_contract:
    """Write the page from which a stranger can port the kernel."""
    input:
        shapes="results/tasks/{task}/shapes.yaml",
        task=task_sources,
        config=configs("tolerances.yaml", "obstacles.yaml"),
    output:
        contract="results/tasks/{task}/contract.md",
        record=record("write_contract", "{task}"),
    log:
        log_of("write_contract", "{task}"),
    params:
        code=code("write_contract"),
        task=task_hash,
        config=config_digest("tolerances.yaml"),
        obstacles=lambda wildcards: known_obstacles(wildcards.task),
        job=job_of("write_contract"),
    shell:
        RUN_SCRIPT


rule index_corpus:
    """List every task's status."""
    input:
        statuses=expand("results/tasks/{task}/status.json", task=TASKS),
        shapes=expand("results/tasks/{task}/shapes.yaml", task=TASKS),
        config=configs("suites.yaml"),
    output:
        corpus="results/corpus.json",
        table="results/task-table.md",
        record=record("index_corpus"),
    log:
        log_of("index_corpus"),
    params:
        code=code("index_corpus"),
        config=config_digest("suites.yaml"),
        job=job_of("index_corpus"),
    shell:
        RUN_SCRIPT


def checked_at_full_size():
    return [*checked(), *records("check_full_size", TASKS)]


rule check_full_size:
    """Hold the vendored kernel to the oracle at production sizes, in other orders and on other leftovers."""
    input:
        kernel="results/tasks/{task}/kernel.py",
        task=task_sources,
        config=configs("tolerances.yaml"),
    output:
        cases="results/tasks/{task}/full_size.json",
        record=record("check_full_size", "{task}"),
    log:
        log_of("check_full_size", "{task}"),
    params:
        code=code("check_full_size"),
        task=task_hash,
        config=config_digest("tolerances.yaml"),
        settings=settings("hidden_cases", "limits"),
        libraries=libraries("triton"),
        job=job_of("check_full_size"),
    shell:
        RUN_SCRIPT

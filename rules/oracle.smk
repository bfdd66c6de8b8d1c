def obstacles_of(wildcards):
    """A contract names them once survival has been run, but does not wait minutes for that by itself."""
    path = f"results/submissions/upstream/{wildcards.task}/obstacles.json"
    is_current = Path(record("try_upstream", wildcards.task)).exists()
    return [path] if is_current or "survival" in targets() else []


rule check_oracle:
    """Hold the vendored kernel to the oracle, on every correctness case and on hidden draws."""
    input:
        kernel="results/tasks/{task}/kernel.py",
    output:
        golden="results/tasks/{task}/golden.safetensors",
        status="results/tasks/{task}/status.json",
        shapes="results/tasks/{task}/shapes.yaml",
        record=record("check_oracle", "{task}"),
    log:
        log_of("check_oracle", "{task}"),
    params:
        **job_of("check_oracle"),
    shell:
        RUN_SCRIPT


rule write_contract:
    """Write the page from which a stranger can port the kernel."""
    input:
        shapes="results/tasks/{task}/shapes.yaml",
        obstacles=obstacles_of,
    output:
        contract="results/tasks/{task}/contract.md",
        record=record("write_contract", "{task}"),
    log:
        log_of("write_contract", "{task}"),
    params:
        **job_of("write_contract"),
    shell:
        RUN_SCRIPT


rule index_corpus:
    """List every task's status."""
    input:
        statuses=expand("results/tasks/{task}/status.json", task=TASKS),
        shapes=expand("results/tasks/{task}/shapes.yaml", task=TASKS),
    output:
        corpus="results/corpus.json",
        table="results/task-table.md",
        record=record("index_corpus"),
    log:
        log_of("index_corpus"),
    params:
        **job_of("index_corpus"),
    shell:
        RUN_SCRIPT

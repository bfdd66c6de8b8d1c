TABLE_PARTS = range(8)


def compared_with_lowered():
    parts = records("compare_lowered_table", [str(part) for part in TABLE_PARTS])
    tasks = records("compare_lowered", TASKS)
    return [
        record("install_toolchain"),
        *vendored(),
        *tasks,
        *parts,
        record("total_lowered"),
    ]


def worked_port(wildcards):
    path = paths.ROOT / "examples/solutions" / wildcards.task / "solution.py"
    return [path] if path.exists() else []


rule compare_lowered:
    """Run a task's kernels on the executor, and as the IR that Huawei's compiler makes of them."""
    input:
        kernel="results/tasks/{task}/kernel.py",
        toolchain="results/toolchain.json",
        task=task_sources,
        example=lambda wildcards: sources(*worked_port(wildcards)),
    output:
        comparisons="results/tasks/{task}/lowered.json",
        record=record("compare_lowered", "{task}"),
    log:
        log_of("compare_lowered", "{task}"),
    params:
        code=code("compare_lowered"),
        task=task_hash,
        example=lambda wildcards: recipes.contents(worked_port(wildcards)),
        settings=settings("soc", "limits"),
        libraries=libraries(),
        job=job_of("compare_lowered"),
    shell:
        RUN_SCRIPT


rule compare_lowered_table:
    """The same for a part of the table of ops, dtypes and masks."""
    input:
        toolchain="results/toolchain.json",
    output:
        comparisons="results/lowered/table_{part}.json",
        record=record("compare_lowered_table", "{part}"),
    log:
        log_of("compare_lowered_table", "{part}"),
    params:
        code=code("compare_lowered_table"),
        parts=len(TABLE_PARTS),
        settings=settings("soc", "limits"),
        libraries=libraries(),
        job=job_of("compare_lowered_table"),
    shell:
        RUN_SCRIPT


rule total_lowered:
    """Count the comparisons, and fail on a difference that has no cause."""
    input:
        tasks=expand("results/tasks/{task}/lowered.json", task=TASKS),
        table=expand("results/lowered/table_{part}.json", part=TABLE_PARTS),
    output:
        comparisons="results/lowered.json",
        record=record("total_lowered"),
    log:
        log_of("total_lowered"),
    params:
        code=code("total_lowered"),
        job=job_of("total_lowered"),
    shell:
        RUN_SCRIPT

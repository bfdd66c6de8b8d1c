from ascendbench.releases import releases

OTHER_RELEASES = [name for name in releases() if name != SETTINGS.release]


def tried():
    tries = [*records("try_upstream", TASKS), record("total_survival")]
    return [record("install_toolchain"), *contracted(), *tries]


def tried_on_other_releases():
    pairs = expand("{release}/{task}", release=OTHER_RELEASES, task=TASKS)
    return [*records("try_release", pairs), record("total_releases")]


def settings_for_release(wildcards):
    return recipes.chosen(SETTINGS.for_release(wildcards.release), *GRADING_SETTINGS)


rule try_upstream:
    """Grade the unmodified kernel's launches as a port's."""
    input:
        kernel="results/tasks/{task}/kernel.py",
        status="results/tasks/{task}/status.json",
        toolchain="results/toolchain.json",
        task=task_sources,
        config=configs(*GRADING_CONFIGS),
    output:
        verdict="results/submissions/upstream/{task}/verdict.json",
        obstacles="results/submissions/upstream/{task}/obstacles.json",
        record=record("try_upstream", "{task}"),
    log:
        log_of("try_upstream", "{task}"),
    params:
        code=code("try_upstream"),
        task=task_hash,
        config=config_digest(*GRADING_CONFIGS),
        settings=settings(*GRADING_SETTINGS),
        constants=SETTINGS.tuning.constants_id(),
        libraries=libraries(),
        job=job_of("try_upstream"),
    shell:
        RUN_SCRIPT


rule total_survival:
    """Count the survivors by level and by first obstacle."""
    input:
        verdicts=expand("results/submissions/upstream/{task}/verdict.json", task=TASKS),
        obstacles=expand(
            "results/submissions/upstream/{task}/obstacles.json", task=TASKS
        ),
    output:
        survival="results/survival.json",
        known="results/obstacles.yaml",
        score="results/submissions/upstream/score.json",
        table="results/submissions/upstream/scores.csv",
        record=record("total_survival"),
    log:
        log_of("total_survival"),
    params:
        code=code("total_survival"),
        basis=BASIS,
        catalogue=CATALOGUE,
        job=job_of("total_survival"),
    shell:
        RUN_SCRIPT


rule try_release:
    """The same grade, for a release other than the configured one."""
    input:
        kernel="results/tasks/{task}/kernel.py",
        status="results/tasks/{task}/status.json",
        toolchain="results/toolchain.json",
        task=task_sources,
        config=configs(*GRADING_CONFIGS),
    output:
        verdict="results/releases/{release}/{task}/verdict.json",
        obstacles="results/releases/{release}/{task}/obstacles.json",
        record=record("try_release", "{release}/{task}"),
    log:
        log_of("try_release", "{release}/{task}"),
    params:
        code=[code("try_upstream"), code("try_release")],
        task=task_hash,
        config=config_digest(*GRADING_CONFIGS),
        settings=settings_for_release,
        constants=SETTINGS.tuning.constants_id(),
        libraries=libraries(),
        job=job_of("try_release"),
    shell:
        RUN_SCRIPT


rule total_releases:
    """Count the survivors of each release, and compare the two front ends."""
    input:
        obstacles=expand(
            "results/submissions/upstream/{task}/obstacles.json", task=TASKS
        )
        + expand(
            "results/releases/{release}/{task}/obstacles.json",
            release=OTHER_RELEASES,
            task=TASKS,
        ),
    output:
        releases="results/releases.json",
        record=record("total_releases"),
    log:
        log_of("total_releases"),
    params:
        code=code("total_releases"),
        job=job_of("total_releases"),
    shell:
        RUN_SCRIPT

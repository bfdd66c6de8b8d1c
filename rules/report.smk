from ascendbench.corpus import suites

SHOWN_TASKS = suites.offered(SETTINGS.suite_name())
PAGES = [
    "index.html",
    "site.css",
    "site.js",
    *(f"tasks/{task}.html" for task in SHOWN_TASKS),
]


def of_every_port(name):
    return [path for submission in SUBMISSIONS for path in port_files(submission, name)]


def shows_survival():
    return bool({"survival", "releases"} & targets())


def shown_survival(wildcards):
    return ["results/survival.json"] if shows_survival() else []


def shown_releases(wildcards):
    return ["results/releases.json"] if "releases" in targets() else []


def shown_contracts(wildcards):
    tasks = TASKS if shows_survival() else ported_tasks()
    return [f"results/tasks/{task}/contract.md" for task in tasks]


def shown_measurements(wildcards):
    return [path for submission in SUBMISSIONS for path in measurements_of(submission)]


rule write_report:
    """Write the site for this run's submissions. It shows survival where the same command asks for that."""
    input:
        scores=[f"results/submissions/{name}/score.json" for name in SUBMISSIONS],
        submitted=[f"results/submissions/{name}/submitted.json" for name in SUBMISSIONS],
        shards=[path for name in SUBMISSIONS for path in shard_files(name)],
        shortlists=lambda wildcards: of_every_port("prefilter.json"),
        contracts=shown_contracts,
        survival=shown_survival,
        releases=shown_releases,
        config=configs("tolerances.yaml", "obstacles.yaml"),
    output:
        **{page: f"results/report/{page}" for page in PAGES},
        record=record("write_report"),
    log:
        log_of("write_report"),
    localrule: True
    params:
        code=code("write_report"),
        tasks=lambda wildcards: digest(*map(hash_of_task, SHOWN_TASKS)),
        config=config_digest("tolerances.yaml", "obstacles.yaml"),
        measurements=lambda wildcards: [
            standing_measurements(name) for name in SUBMISSIONS
        ],
        job=job_of(
            "write_report",
            measurements=shown_measurements,
            verdicts=lambda wildcards: of_every_port("verdict.json"),
        ),
    shell:
        RUN_SCRIPT

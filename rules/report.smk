from ascendbench.corpus.catalogue import task_ids
from ascendbench.provenance.records import RETIRED, record_paths

PAGES = [
    "index.html",
    "site.css",
    "site.js",
    *(f"tasks/{task}.html" for task in task_ids()),
]
SHOWN_RULES = {
    "write_contract",
    "try_upstream",
    "total_survival",
    "prefilter_port",
    "score_submission",
}


def shown_records(wildcards):
    """Earlier runs' too, so that the leaderboard holds every submission that was graded in this folder."""
    return [
        str(path).removesuffix(RETIRED)
        for path in record_paths(Path())
        if path.relative_to(RECORDS).parts[0].split(".")[0] in SHOWN_RULES
    ]


def awaited_survival(wildcards):
    if "survival" in targets():
        return [*contracted(TASKS), record("total_survival")]
    return []


rule write_report:
    """Write the site. It shows survival and measurements where they exist, and waits for them only if asked."""
    input:
        scores=scored(),
        shortlists=prefiltered(),
        survival=awaited_survival,
    output:
        **{page: f"results/report/{page}" for page in PAGES},
        record=record("write_report"),
    log:
        log_of("write_report"),
    localrule: True
    params:
        **job_with_standing("write_report", shown_records),
    shell:
        RUN_SCRIPT

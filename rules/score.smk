def verdicts_of(wildcards):
    folder = f"results/submissions/{wildcards.submission}"
    return [f"{folder}/{port}/verdict.json" for port in ports_of(wildcards.submission)]


rule score_submission:
    """Score a submission over the whole catalogue."""
    input:
        verdicts=verdicts_of,
    output:
        score="results/submissions/{submission}/score.json",
        table="results/submissions/{submission}/scores.csv",
        record=record("score_submission", "{submission}"),
    log:
        log_of("score_submission", "{submission}"),
    params:
        **job_of("score_submission"),
    shell:
        RUN_SCRIPT


onsuccess:
    if TARGETS <= {"all"}:
        show_scores(SUBMISSIONS)

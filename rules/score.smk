import subprocess

from ascendbench.common.files import digest
from ascendbench.scoring.evidence import standing

SCORE_FILES = {
    "score": "results/submissions/{submission}/score.json",
    "table": "results/submissions/{submission}/scores.csv",
    "submitted": "results/submissions/{submission}/submitted.json",
    "record": record("score_submission", "{submission}"),
}


def job_with_standing(rule, records_of):
    """`job_of`, and the job also reads those results that are there and still hold.

    As inputs they would be built, and a plain run would ask for a card. Snakemake works params out again
    as a job starts, so a result that this very run has made or outdated is judged rightly.
    """
    plain = job_of(rule)

    def found(wildcards):
        return standing(records_of(wildcards), RECIPES)

    def job(wildcards, input, output, threads):
        inputs = {**dict(input.items()), "standing": found(wildcards)}
        return plain["job"](wildcards, inputs, output, threads)

    return {
        **plain,
        "job": job,
        "standing": lambda wildcards: digest(*found(wildcards)),
    }


def port_records(rule, submission):
    return records(rule, [f"{submission}/{port}" for port in ports_of(submission)])


def profiled():
    return [path for name in SUBMISSIONS for path in port_records("profile_port", name)]


def verdicts_of(wildcards):
    folder = f"results/submissions/{wildcards['submission']}"
    return [
        f"{folder}/{port}/verdict.json" for port in ports_of(wildcards["submission"])
    ]


def measurements_of(wildcards):
    return port_records("profile_port", wildcards["submission"])


def awaited_measurements(wildcards):
    return measurements_of(wildcards) if "profile" in targets() else []


SCORE_JOB = job_with_standing("score_submission", measurements_of)


rule score_submission:
    """Score a submission over the whole catalogue."""
    input:
        verdicts=verdicts_of,
        awaited=awaited_measurements,
    output:
        **SCORE_FILES,
    log:
        log_of("score_submission", "{submission}"),
    localrule: True
    params:
        **SCORE_JOB,
    shell:
        RUN_SCRIPT


def score_despite_failures(submission):
    """Snakemake skips all that follows a failed job, but a lost node must cost only its own task."""
    grades = port_records("grade_port", submission)
    if not set(grades) <= set(standing(grades, RECIPES)):
        return False
    wildcards = {"submission": submission}
    outputs = {name: path.format(**wildcards) for name, path in SCORE_FILES.items()}
    job = SCORE_JOB["job"](wildcards, {"verdicts": verdicts_of(wildcards)}, outputs, 1)
    command = [PYTHON, SCRIPTS / "score_submission.py"]
    return subprocess.run(command, input=job, text=True).returncode == 0


onsuccess:
    if targets() <= {"all", "profile"}:
        show_scores(SUBMISSIONS)


onerror:
    if "profile" in targets():
        show_scores([name for name in SUBMISSIONS if score_despite_failures(name)])

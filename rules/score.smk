from ascendbench.provenance.measured import MeasuredPort
from ascendbench.submissions.claims import enclosures, enclosures_digest


def scored():
    return graded() + records("score_submission", SUBMISSIONS)


def port_files(submission, name):
    return [
        f"results/submissions/{submission}/{port}/{name}"
        for port in ports_of(submission)
    ]


def awaited_measurements(submission):
    return port_files(submission, "profile.json") if "profile" in targets() else []


@functools.cache
def standing_measurements(submission):
    """The hash of each, by its path. As inputs they would be rebuilt, and a plain run would ask for a card."""
    if "profile" in targets():
        return {}
    found = (
        MeasuredPort(SUBMISSIONS[submission], port, SETTINGS).standing()
        for port in ports_of(submission)
    )
    return {
        path: hashed
        for record, _ in filter(None, found)
        for path, hashed in record.outputs.items()
    }


def measurements_of(submission):
    return [*awaited_measurements(submission), *standing_measurements(submission)]


def enclosures_of(wildcards):
    submission = SUBMISSIONS[wildcards.submission]
    files = enclosures(submission).values()
    holders = (
        submission.origin if path in submission.packed else path for path in files
    )
    return sources(*dict.fromkeys(holders))


rule score_submission:
    """Score a submission over its whole suite."""
    input:
        shards=lambda wildcards: shard_files(wildcards.submission),
        measurements=lambda wildcards: awaited_measurements(wildcards.submission),
        enclosures=enclosures_of,
        config=configs("chips.yaml", "obstacles.yaml"),
    output:
        score="results/submissions/{submission}/score.json",
        table="results/submissions/{submission}/scores.csv",
        samples="results/submissions/{submission}/samples.jsonl",
        submitted="results/submissions/{submission}/submitted.json",
        record=record("score_submission", "{submission}"),
    log:
        log_of("score_submission", "{submission}"),
    localrule: True
    params:
        code=code("score_submission"),
        basis=BASIS,
        catalogue=CATALOGUE,
        config=config_digest("chips.yaml", "obstacles.yaml"),
        constants=SETTINGS.tuning.constants_id(),
        enclosures=lambda wildcards: enclosures_digest(
            SUBMISSIONS[wildcards.submission]
        ),
        measurements=lambda wildcards: standing_measurements(wildcards.submission),
        job=job_of(
            "score_submission",
            submission=origin_of,
            measurements=lambda wildcards: measurements_of(wildcards.submission),
        ),
    shell:
        RUN_SCRIPT

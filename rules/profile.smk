from contextlib import suppress

from ascendbench.common.models import load_json
from ascendbench.device import reuse
from ascendbench.provenance.measured import MeasuredPort
from ascendbench.schemas.shortlist import Prefilter
from ascendbench.store import measurements

DEVICE = SETTINGS.device
SETUP = reuse.setup_of(DEVICE)
# After these, one more try asks for no card and notes the loss. So a lost node costs only its own task.
TRIES = DEVICE.retries + 1


# These take less time than a trip through a queue, or need the network, which a node may lack.
localrules:
    install_toolchain,
    download_archive,
    vendor_kernel,
    write_contract,
    index_corpus,
    total_audit,
    total_survival,
    total_releases,


def profiled():
    return records("profile_port", all_ports())


def subject_of(wildcards):
    return MeasuredPort(
        SUBMISSIONS[wildcards.submission], wildcards.port, SETTINGS
    ).subject()


def verdict_of(wildcards):
    return GRADES[wildcards.submission].verdict_path(wildcards.port)


def grade_of(wildcards):
    return digest(repr(GRADES[wildcards.submission].planned(wildcards.port).recipe))


def needs_card(wildcards, input):
    """Not for a port that failed on the CPU, or that the store has measured. Snakemake asks again later."""
    with suppress(OSError, ValueError, KeyError, TabError):
        if not json.loads(Path(verdict_of(wildcards)).read_bytes())["passed"]:
            return False
        key = reuse.key_of(
            subject_of(wildcards), SETUP, load_json(Prefilter, Path(input.prefilter))
        )
        outputs = [
            Path(verdict_of(wildcards)).with_name("profile.json"),
            record("profile_port", f"{wildcards.submission}/{wildcards.port}"),
        ]
        return runs.is_forced("profile_port", outputs) or not measurements.latest(key)
    return True


def with_card(wanted, otherwise=None):
    def resource(wildcards, input, attempt):
        return (
            wanted if attempt <= TRIES and needs_card(wildcards, input) else otherwise
        )

    return resource


rule profile_port:
    """Check and time a port on a card, with the node's own Python. After an edit to our code, the store gives its times back."""
    input:
        # Another port's edit redoes the shard. The param `grade` says when this port's verdict may be new.
        shard=lambda wildcards: ancient(f"results/shards/{shard_of(wildcards)}.json"),
        prefilter="results/submissions/{submission}/{port}/prefilter.json",
        solution=solution,
    output:
        profile="results/submissions/{submission}/{port}/profile.json",
        record=record("profile_port", "{submission}/{port}"),
    log:
        log_of("profile_port", "{submission}/{port}"),
    retries: TRIES
    threads: with_card(DEVICE.cores, 1)
    resources:
        **({"slurm_partition": with_card(DEVICE.partition)} if DEVICE.partition else {}),
        npu=with_card(1, 0),
        gres=with_card(DEVICE.gres or f"{DEVICE.backend}:1"),
        mem_mb=with_card(DEVICE.memory_mib, 1000),
        # The job stops itself in time to say why.
        runtime=DEVICE.job_minutes + 5,
        tries_left=lambda wildcards, attempt: max(TRIES + 1 - attempt, 0),
    params:
        solution=solution_hash,
        grade=grade_of,
        subject=subject_of,
        device=lambda wildcards: SETUP["device"],
        environment=SETUP["environment"],
        job=port_job_of("profile_port", verdict=verdict_of, shard=lambda wildcards: []),
    shell:
        "TRIES_LEFT={resources.tries_left} " + RUN_SCRIPT

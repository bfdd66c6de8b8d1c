from contextlib import suppress

from ascendbench.device.backends import usable_backend

DEVICE = SETTINGS.device


# These take less time than a trip through a queue, or need the network, which a node may lack.
localrules:
    install_toolchain,
    download_archive,
    vendor_kernel,
    write_contract,
    index_corpus,
    total_audit,
    total_survival,


def if_passed(wanted, otherwise=None):
    """A port that failed on the CPU waits for no card. Snakemake asks again once the verdict is there."""

    def resource(wildcards, input):
        with suppress(OSError, ValueError, KeyError):
            if not json.loads(Path(input.verdict).read_bytes())["passed"]:
                return otherwise
        return wanted

    return resource


rule profile_port:
    """Check and time a port on a card, with the node's own Python."""
    input:
        verdict="results/submissions/{submission}/{port}/verdict.json",
        prefilter="results/submissions/{submission}/{port}/prefilter.json",
    output:
        profile="results/submissions/{submission}/{port}/profile.json",
        record=record("profile_port", "{submission}/{port}"),
    log:
        log_of("profile_port", "{submission}/{port}"),
    retries: DEVICE.retries
    threads: if_passed(DEVICE.cores, 1)
    resources:
        **({"slurm_partition": if_passed(DEVICE.partition)} if DEVICE.partition else {}),
        npu=if_passed(1, 0),
        gres=if_passed(DEVICE.gres or f"{DEVICE.backend}:1"),
        mem_mb=if_passed(DEVICE.memory_mib, 1000),
        # The job stops itself in time to say why.
        runtime=DEVICE.job_minutes + 5,
        tries_left=lambda wildcards, attempt: max(DEVICE.retries + 1 - attempt, 0),
    params:
        **job_of("profile_port"),
    shell:
        "TRIES_LEFT={resources.tries_left} " + RUN_SCRIPT


onstart:
    if "profile" in targets() and workflow.local_exec and DEVICE.backend == "npu":
        try:
            usable_backend("npu", DEVICE)
        except TabError as error:
            print(f"error: {error}", file=sys.stderr)
            sys.exit(2)

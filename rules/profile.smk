from ascendbench.grading.backends import usable_backend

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


def card_request():
    """`--resources npu=N` limits the device jobs of a run, and the rest is for Slurm."""
    request = {
        "npu": 1,
        "gres": DEVICE.gres or f"{DEVICE.backend}:1",
        "mem_mb": DEVICE.memory_mib,
        # The job stops itself in time to say why.
        "runtime": DEVICE.job_minutes + 5,
    }
    return request | ({"slurm_partition": DEVICE.partition} if DEVICE.partition else {})


rule profile_port:
    """Check and time a port on a card, with the node's own Python."""
    input:
        solution=solution_of,
        verdict="results/submissions/{submission}/{port}/verdict.json",
        prefilter="results/submissions/{submission}/{port}/prefilter.json",
    output:
        profile="results/submissions/{submission}/{port}/profile.json",
        record=record("profile_port", "{submission}/{port}"),
    log:
        log_of("profile_port", "{submission}/{port}"),
    retries: DEVICE.retries
    threads: DEVICE.cores
    resources:
        **card_request(),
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

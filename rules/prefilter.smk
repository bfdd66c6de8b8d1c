def prefiltered():
    ports = [f"{name}/{port}" for name in SUBMISSIONS for port in ports_of(name)]
    return [record("install_toolchain"), *records("prefilter_port", ports)]


rule prefilter_port:
    """Shortlist a port's configurations. It needs no verdict, which would replay every one of them."""
    input:
        toolchain="results/toolchain.json",
    output:
        shortlist="results/submissions/{submission}/{port}/prefilter.json",
        table="results/submissions/{submission}/{port}/prefilter.txt",
        record=record("prefilter_port", "{submission}/{port}"),
    log:
        log_of("prefilter_port", "{submission}/{port}"),
    threads: 2
    params:
        **job_of("prefilter_port"),
    shell:
        RUN_SCRIPT

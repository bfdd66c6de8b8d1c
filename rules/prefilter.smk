def prefiltered():
    return [record("install_toolchain"), *records("prefilter_port", all_ports())]


rule prefilter_port:
    """Shortlist a port's configurations. It needs no verdict, which would replay every one of them."""
    input:
        toolchain="results/toolchain.json",
        solution=solution,
        task=task_sources,
        config=configs(*GRADING_CONFIGS),
        constants=configs("l0.yaml"),
    output:
        shortlist="results/submissions/{submission}/{port}/prefilter.json",
        table="results/submissions/{submission}/{port}/prefilter.txt",
        record=record("prefilter_port", "{submission}/{port}"),
    log:
        log_of("prefilter_port", "{submission}/{port}"),
    threads: 2
    params:
        code=code("prefilter_port"),
        solution=solution_hash,
        task=task_hash,
        config=config_digest(*GRADING_CONFIGS),
        settings=settings(*GRADING_SETTINGS),
        libraries=libraries(),
        tuning={"top": SETTINGS.tuning.top, "models": SETTINGS.tuning.models_id()},
        constants=config_digest("l0.yaml"),
        job=port_job_of("prefilter_port"),
    shell:
        RUN_SCRIPT

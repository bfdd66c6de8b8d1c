rule install_toolchain:
    """The toolchain itself goes into the cache, where every working folder shares it."""
    input:
        pins=configs("toolchain.yaml"),
    output:
        versions="results/toolchain.json",
        record=record("install_toolchain"),
    log:
        log_of("install_toolchain"),
    params:
        pins=config_digest("toolchain.yaml"),
        job=job_of("install_toolchain"),
    shell:
        RUN_SCRIPT

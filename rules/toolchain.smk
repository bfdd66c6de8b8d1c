rule install_toolchain:
    """The toolchain itself goes into the cache, where every working folder shares it."""
    output:
        versions="results/toolchain.json",
        record=record("install_toolchain"),
    log:
        log_of("install_toolchain"),
    params:
        **job_of("install_toolchain"),
    shell:
        RUN_SCRIPT

rule download_archive:
    """Fetch a pinned release as data. It is never installed."""
    output:
        archive="results/downloads/{archive}",
        record=record("download_archive", "{archive}"),
    log:
        log_of("download_archive", "{archive}"),
    params:
        **job_of("download_archive"),
    shell:
        RUN_SCRIPT


rule vendor_kernel:
    """Cut a task's kernel and launcher out of the release."""
    input:
        archive=lambda wildcards: f"results/downloads/{archive_of(wildcards.task)}",
    output:
        kernel="results/tasks/{task}/kernel.py",
        origin="results/tasks/{task}/upstream.json",
        record=record("vendor_kernel", "{task}"),
    log:
        log_of("vendor_kernel", "{task}"),
    params:
        **job_of("vendor_kernel"),
    shell:
        RUN_SCRIPT

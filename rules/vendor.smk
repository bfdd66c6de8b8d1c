def pin_of(wildcards):
    """The hash decides the file, so no edit to our code fetches it again."""
    return [
        pin.sha256
        for pin in archive_pins().values()
        if pin.filename == wildcards.archive
    ]


def upstream_of(wildcards):
    return upstream_pin(wildcards.task)


rule download_archive:
    """Fetch a pinned release as data. It is never installed."""
    input:
        pins=configs("upstream.yaml"),
    output:
        archive="results/downloads/{archive}",
        record=record("download_archive", "{archive}"),
    log:
        log_of("download_archive", "{archive}"),
    params:
        pin=pin_of,
        job=job_of("download_archive"),
    shell:
        RUN_SCRIPT


rule vendor_kernel:
    """Cut a task's kernel and launcher out of the release."""
    input:
        archive=lambda wildcards: f"results/downloads/{archive_of(wildcards.task)}",
        task=lambda wildcards: sources(paths.TASKS / wildcards.task / "task.yaml"),
    output:
        kernel="results/tasks/{task}/kernel.py",
        origin="results/tasks/{task}/upstream.json",
        record=record("vendor_kernel", "{task}"),
    log:
        log_of("vendor_kernel", "{task}"),
    params:
        code=code("vendor_kernel"),
        upstream=upstream_of,
        job=job_of("vendor_kernel"),
    shell:
        RUN_SCRIPT

from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/jobs.smk"
include: "rules/toolchain.smk"
include: "rules/vendor.smk"
include: "rules/oracle.smk"
include: "rules/audit.smk"
include: "rules/grade.smk"
include: "rules/prefilter.smk"
include: "rules/profile.smk"
include: "rules/score.smk"
include: "rules/survival.smk"
include: "rules/lowered.smk"
include: "rules/report.smk"
include: "rules/hooks.smk"


rule all:
    default_target: True
    input:
        wanted(scored),


rule vendor:
    input:
        wanted(vendored),


rule oracle:
    input:
        wanted(checked),


rule contract:
    input:
        wanted(contracted),


rule corpus:
    input:
        wanted(contracted, record("index_corpus")),


rule full_size:
    input:
        wanted(checked_at_full_size),


rule audit:
    input:
        wanted(audited),


rule prefilter:
    input:
        wanted(prefiltered),


rule survival:
    input:
        wanted(tried),


rule releases:
    input:
        wanted(tried, tried_on_other_releases),


rule lowered:
    input:
        wanted(compared_with_lowered),


rule profile:
    input:
        wanted(prefiltered, profiled, scored),


rule report:
    input:
        wanted(prefiltered, scored, record("write_report")),

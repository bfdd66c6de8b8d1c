from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/toolchain.smk"
include: "rules/vendor.smk"
include: "rules/oracle.smk"
include: "rules/audit.smk"
include: "rules/grade.smk"
include: "rules/prefilter.smk"
include: "rules/profile.smk"
include: "rules/score.smk"
include: "rules/survival.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        scored(),


rule vendor:
    input:
        vendored(TASKS),


rule oracle:
    input:
        checked(TASKS),


rule contract:
    input:
        contracted(TASKS),


rule corpus:
    input:
        contracted(TASKS),
        record("index_corpus"),


rule audit:
    input:
        checked(TASKS),
        records("audit_task", TASKS),
        record("total_audit"),


rule prefilter:
    input:
        prefiltered(),


rule survival:
    input:
        record("install_toolchain"),
        contracted(TASKS),
        records("try_upstream", TASKS),
        record("total_survival"),


rule profile:
    input:
        prefiltered(),
        profiled(),
        scored(),


rule report:
    input:
        prefiltered(),
        scored(),
        record("write_report"),

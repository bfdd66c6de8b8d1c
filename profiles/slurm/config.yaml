# snakemake --profile profiles/slurm profile
# The `device` settings in config/config.yaml say what a device job asks for. See docs/cluster.md.
executor: slurm
jobs: 100
# It works without an accounting database, which `sacct` needs.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
# For a shared file system to show another node's files.
latency-wait: 60
# For the jobs that need no card.
default-resources:
  mem_mb: 8000
  runtime: 60
# These take seconds, so four share a job.
groups:
  check_oracle: oracles
  prefilter_port: shortlists
  try_upstream: upstream
  try_release: upstream
group-components:
  oracles: 4
  shortlists: 4
  upstream: 4

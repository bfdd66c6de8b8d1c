# The defaults. Override them with `--config key=value` or `--configfile FILE`, or `tab ... --config FILE`.
# `ascendbench/settings.py` is the schema, and it refuses keys that it does not know.

# A folder or an archive of ports, or a list of them. null means the example ports.
solutions: null
# Task ids or prefixes, as a list or separated by commas. null means all.
tasks: null
soc: Ascend910B2

# The secret seeds the hidden cases and the data. It is the TAB_SECRET variable, or else this file's text,
# or else a public default. Set one before grading strangers' ports.
secret_file: null
hidden_cases: 2
# Refuse to run a port on a machine whose kernel cannot confine it fully.
require_full_isolation: false

limits:
  # For a port's host code, over all cases.
  record_seconds: 120
  # For its kernels on the CPU, in each case and configuration.
  replay_seconds: 30
  # For compiling and replaying all of its kernels, cases and configurations together.
  check_seconds: 1200
  memory_mib: 4096

# Files to use instead of downloads, by project: vllm, sglang, triton-ascend, ascendnpu-ir, ...
local_files: {}

tuning:
  # How many configurations to shortlist for each performance case. One slower control joins them.
  top: 5
  # builtin, triton-ascend, or auto: triton-ascend's own model if the installation below has it.
  cost_model: auto
  # The folder that holds the `triton` package of triton-ascend 3.2.2 or later. null means the pinned one.
  triton_ascend: null
  # A file from `tab l0 fit`, whose constants then price tl.dot.
  l0_constants: null

audit:
  mutants: 10
  seed: 0

# The check and timing on a card. See docs/cluster.md.
device:
  # `gpu` gives proxy timings on an NVIDIA card, which are never scored.
  backend: npu
  # The node's Python, with its own torch and Triton, as a command or an absolute path. null means this one.
  python: null
  # A bash script to source on the node first, such as CANN's set_env.sh.
  environment: null
  warmup_calls: 5
  timed_calls: 30
  # How many of the timed calls are held to the oracle. The secret picks them.
  checked_calls: 3
  # Run `msprof op` on each case's best configuration, to name its kernels' bottlenecks.
  kernel_details: true
  # For one compile or one call. A port that takes longer is rejected.
  call_seconds: 300
  # For all of a port's work. A job that takes longer has failed, and the port stays unmeasured.
  job_minutes: 60
  # What a device job asks of Slurm. Its cores draw the inputs and compute the oracle.
  cores: 8
  memory_mib: 32768
  partition: null
  # null means one card: npu:1 or gpu:1.
  gres: null
  # How often a failed device job is tried again.
  retries: 1

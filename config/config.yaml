# The defaults. Override them with `--config key=value` or `--configfile FILE`, or `tab ... --config FILE`.
# `ascendbench/settings.py` is the schema, and it refuses keys that it does not know.

# A folder or an archive of ports, JSON Lines of completions, or a list of them. null means the example ports.
solutions: null
# core, frontier or all: see suites.yaml. null means the suite that holds `tasks`, or else core.
suite: null
# Task ids or prefixes, as a list or separated by commas. null means the whole suite.
tasks: null
soc: Ascend910B2
# The release of triton-ascend to judge for: 3.2.0, 3.2.1, 3.2.2 or 3.6. See docs/releases.md.
# null means that of `toolchain.path`, or else 3.2.0.
release: null
toolchain:
  # Your own installation of triton-ascend for Python 3.11: its environment, or its site-packages.
  # null means the pinned 3.2.0, which also stands in for the later releases.
  path: null

# The secret seeds the hidden cases and the data. It is the TAB_SECRET variable, or else this file's text,
# or else a public default. Set one before grading strangers' ports.
secret_file: null
hidden_cases: 2
# Refuse to run a port on a machine whose kernel cannot confine it fully.
require_full_isolation: false

# docs/integrity.md says how each is counted.
limits:
  # For a port's host code, over all cases. Triton's compiling and a busy machine do not count.
  record_seconds: 120
  # For its kernels on the CPU, in each case and configuration. It counts work, so it is the same everywhere.
  replay_seconds: 30
  # The same for a performance case. Past it, the grade is inconclusive.
  large_replay_seconds: 300
  # CPU time for each run of Huawei's compiler. Past it, the grade is inconclusive.
  compile_seconds: 600
  # Time on the clock for compiling and replaying all of a port's kernels. Past it, the grade is inconclusive.
  check_seconds: 1200
  memory_mib: 4096

# The most that verdicts and compiled kernels may take in the cache. The least recently used go first.
# The toolchain, the downloads and measurements from cards are not counted, and never evicted.
cache_mib: 2048

# The workflow grades ports in shards, each one job with a warm grader for each of its cores.
shards:
  # The most in one. Fewer spread a small submission over more of a cluster.
  ports: 500
  # What one asks of Slurm, with 8 GB for each. On one machine it has all the run's cores.
  cores: 4

# Files to use instead of downloads, by project: vllm, vllm==0.36.0, sglang, triton-ascend, ascendnpu-ir, ...
local_files: {}

tuning:
  # How many configurations to shortlist for each performance case. One slower control joins them.
  top: 5
  # builtin, or triton-ascend for the model of the installation below. auto means builtin.
  cost_model: auto
  # The folder that holds the `triton` package of triton-ascend 3.2.2 or later. null means the pinned one.
  triton_ascend: null
  # A file from `tab l0 fit`, whose constants then price tl.dot.
  l0_constants: null
  # A file from `tab calibrate`, whose constants then make every prediction, a verdict's too.
  constants: null

audit:
  mutants: 10
  seed: 0
  # Draw only mutants of these kinds, such as [narrow_offset]. null means all.
  kinds: null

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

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
  memory_mib: 4096

# Files to use instead of downloads, by project: vllm, sglang, triton-ascend, ascendnpu-ir, ...
local_files: {}

audit:
  mutants: 10
  seed: 0

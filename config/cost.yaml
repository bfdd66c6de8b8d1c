# Constants of the built-in cost model (docs/tuning.md). None was measured by this project.
# Cores, clocks and shared bandwidths come from chips.yaml, and the cube's constants from l0.yaml.
#
# Sources, on GitHub:
#   [ta]       triton-lang/triton-ascend, the constants of its own cost model
#   [model]    Ascend/msmodeling
#   [fit]      fitted to the sweeps of mindspore-ai/akg by tests/benchmarks/ranking.py
#   [assumed]  no source; a guess of the right order
schema_version: 1

# They describe the 910B. No other chip has published figures, so the others inherit these.
defaults:
  # For a launch without tl.dot, and with it [model].
  vector_launch_us: 2
  cube_launch_us: 5
  # To start a program. Programs start one after another, whatever their core [fit].
  program_us: 0.053
  # Between one core and global memory, each way [ta].
  core_gb_per_s: 101
  # For each load or store: the memory's latency, and the start of its pipe [ta].
  latency_cycles: 200
  load_start_cycles: 50
  store_start_cycles: 40
  # For each contiguous stretch of a strided transfer [fit].
  run_cycles: 4.8
  # A vector instruction's start, and the bytes of one of its repeats [ta].
  vector_start_cycles: 35
  vector_bytes: 256
  # Cycles a repeat, where that is not 1. Those for sqrt, div and exp are [ta], and the last is [assumed].
  sqrt_cycles: 2
  div_cycles: 3
  exp_cycles: 4
  function_cycles: 16
  # A scalar op, and one element of an access that the compiler turned into a loop [assumed].
  scalar_cycles: 1
  element_cycles: 25
  # For a chip that has no bandwidth in chips.yaml: the 910B2's [assumed].
  hbm_tb_per_s: 1.75
  l2_tb_per_s: 7.78

# By name, as in chips.yaml: any of the keys above, such as `Ascend910B4: {core_gb_per_s: 90}`.
chips: {}

# Constants of the cost model (docs/cost-model.md). None was measured by this project.
# Cores, clocks and shared bandwidths come from chips.yaml. Cycles are those of a core.
#
# A figure in a comment is the value before the fit, with its source. tests/benchmarks/card_timings.py then
# fits it to published times of real cards. A constant with no figure in its comment is not fitted.
#
# Sources, on GitHub:
#   [ta]       triton-lang/triton-ascend, the constants of its own cost model
#   [model]    Ascend/msmodeling
#   [sim]      LeleCheung/Ascend-Optimization, tables of Huawei's simulator for one attention kernel
#   [cards]    read directly from the published times
#   [assumed]  no source; a guess of the right order
schema_version: 1

# They describe the 910B. No other chip has published times, so the others inherit these.
defaults:
  # The shortest launch without tl.dot (2 [model]), and with it (1 [cards]).
  vector_launch_us: 2.16
  cube_launch_us: 0.806
  # The start of one copy, cast or fill by the host code: that of a vector launch (2 [assumed]).
  host_op_us: 2.0
  # One scheduler serves the whole chip. It starts a program (0.037 [cards]), and passes a message between
  # a cube and its vector cores (0.0185 [cards]).
  program_us: 0.0367
  message_us: 0.0187

  # The scalar unit: a program's first read of its arguments (375 [sim]), a plain op (1 [sim]), the start of
  # a library routine (10 [assumed]), and one element of a tile that it takes in a loop (5 [sim]).
  program_cycles: 291
  scalar_cycles: 1.01
  call_cycles: 10.2
  element_cycles: 16.9
  # Its access to a line of global memory that it has not cached (130 [cards]).
  miss_cycles: 103
  # The L2 serves reads of one line in turn (130 [assumed]: as long as a miss).
  shared_read_cycles: 132
  # A flag between two pipes [assumed], and a message on its way between cores (300 [assumed]).
  flag_cycles: 10
  message_cycles: 307

  # For each transfer: the memory's latency (200 [ta]), and the start of its pipe [ta].
  latency_cycles: 209
  load_start_cycles: 50
  store_start_cycles: 40
  # For each contiguous stretch of a strided transfer (4 [assumed]), and for one that does not fill whole
  # blocks of 32 bytes (45 [assumed]).
  run_cycles: 3.23
  misaligned_run_cycles: 68.2
  # Between global memory and one core's UB (101 [ta]), to its L1 (141 [cards]), and from its L0C (95 [cards]).
  core_gb_per_s: 110
  l1_gb_per_s: 148
  drain_gb_per_s: 97.2

  # A vector instruction's start (24 [sim]), and the bytes of one of its repeats [ta].
  vector_start_cycles: 23.7
  vector_bytes: 256
  # Cycles a repeat, where that is not 1: an op on two tiles (2 [sim]), a square root [ta], a division, an
  # exponential and a reduction [sim], and any other function [assumed].
  binary_cycles: 2.29
  sqrt_cycles: 2
  div_cycles: 2.25
  exp_cycles: 2
  reduce_cycles: 7
  function_cycles: 16

  # The cube: the start of a move from L1 [sim], its rates to L0A (256 [sim]) and L0B (128 [sim]), and the
  # start of a multiplication [sim].
  l0_start_cycles: 42
  l0a_bytes_per_cycle: 260
  l0b_bytes_per_cycle: 134
  mad_start_cycles: 21

  # The share of the memory's peak that reads reach (0.9 [assumed]), and writes (0.8 [assumed]).
  hbm_read_share: 0.814
  hbm_write_share: 0.742
  # For a chip that has no bandwidth in chips.yaml: the 910B2's [assumed].
  hbm_tb_per_s: 1.75
  l2_tb_per_s: 7.78

# By name, as in chips.yaml: any of the keys above, such as `Ascend910B4: {core_gb_per_s: 90}`.
chips: {}

# The factor between predicted and measured times, with each kernel left out of its own fit.
accuracy:
  vector: {median_factor: 1.10, worst_factor: 1.78, points: 46}
  reduction: {median_factor: 1.07, worst_factor: 1.68, points: 27}
  mixed: {median_factor: 1.09, worst_factor: 2.17, points: 22}
  cube: {median_factor: 1.19, worst_factor: 1.39, points: 10}

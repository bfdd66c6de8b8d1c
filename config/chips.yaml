# Ascend chips. Nothing here was measured by this project. A figure that was not found is left out.
#
# Sources, on GitHub:
#   [ini]     hicann/runtime, src/platform/platform_config/*/<chip>.ini
#   [opprof]  Ascend/msopprof, csrc/op_profiling/profiling/device/data_visualize/data_visualize_const.h
#   [model]   Ascend/msmodeling, its device profiles
#
# Per chip:
#   cube_cores, vector_cores, clock_mhz, hbm_gib, l2_mib   [ini]
#   hbm_tb_per_s, l2_tb_per_s                              [opprof]
#   cj_hbm_tb_per_s, cj_l2_tb_per_s                        [opprof], when the driver reports memory type "CJ"
schema_version: 1

architectures:
  a2a3:  # 910B and 910C
    # Per core [ini].
    ub_kib: 192
    l1_kib: 512
    l0a_kib: 64
    l0b_kib: 64
    l0c_kib: 128
    # Operations per core and cycle.
    ops_per_cycle:
      # One 16x16x16 multiply-add, or 16x32x16 in int8. fp32 runs at a quarter. Agrees with [model].
      cube: {float16: 8192, bfloat16: 8192, float32: 2048, int8: 16384}
      # 256 bytes an instruction (vec_calc_size in [ini]), a multiply-add counting once.
      # [ini] lists no bf16 add or multiply, so bf16 is computed in fp32.
      vector: {float16: 128, bfloat16: 64, float32: 64, int16: 128, int32: 64}
  a5:  # Ascend950
    ub_kib: 248
    l1_kib: 512
    l0a_kib: 64
    l0b_kib: 64
    l0c_kib: 256
    ops_per_cycle:
      # fp32 takes 8 passes at half the depth (config/l0.yaml), a figure from a simulator.
      cube: {float16: 8192, bfloat16: 8192, float32: 512}
      vector: {}

aliases:
  Ascend910B: Ascend910B2
  Ascend910C: Ascend910_9382
  Ascend950: Ascend950PR_9579

chips:
  Ascend910B1:
    {arch: a2a3, cube_cores: 24, vector_cores: 48, clock_mhz: 1850, hbm_gib: 64, l2_mib: 192,
     hbm_tb_per_s: 1.8, l2_tb_per_s: 8, cj_hbm_tb_per_s: 1.34, cj_l2_tb_per_s: 7.4}
  Ascend910B2:
    {arch: a2a3, cube_cores: 24, vector_cores: 48, clock_mhz: 1800, hbm_gib: 64, l2_mib: 192,
     hbm_tb_per_s: 1.75, l2_tb_per_s: 7.78, cj_hbm_tb_per_s: 1.3, cj_l2_tb_per_s: 7.2}
  # [ini] gives it no memory size, so this is the B2's.
  Ascend910B2C: {arch: a2a3, cube_cores: 24, vector_cores: 48, clock_mhz: 1800, hbm_gib: 64, l2_mib: 192}
  Ascend910B3:
    {arch: a2a3, cube_cores: 20, vector_cores: 40, clock_mhz: 1800, hbm_gib: 64, l2_mib: 192,
     hbm_tb_per_s: 1.75, l2_tb_per_s: 7.78, cj_hbm_tb_per_s: 1.3, cj_l2_tb_per_s: 7.2}
  # The B4's clock is 1500 in [ini] and 1650 in [opprof]. A roofline is an upper bound, so it takes the higher.
  Ascend910B4:
    {arch: a2a3, cube_cores: 20, vector_cores: 40, clock_mhz: 1650, hbm_gib: 32, l2_mib: 96,
     hbm_tb_per_s: 0.8, l2_tb_per_s: 4, cj_hbm_tb_per_s: 1.25, cj_l2_tb_per_s: 6.3}
  Ascend910B4-1:
    {arch: a2a3, cube_cores: 20, vector_cores: 40, clock_mhz: 1650, hbm_gib: 32, l2_mib: 168,
     hbm_tb_per_s: 0.8, l2_tb_per_s: 4, cj_hbm_tb_per_s: 1.25, cj_l2_tb_per_s: 6.3}

  # One die of a 910C.
  Ascend910_9362: {arch: a2a3, cube_cores: 20, vector_cores: 40, clock_mhz: 1500, hbm_gib: 64, l2_mib: 168}
  Ascend910_9363: {arch: a2a3, cube_cores: 20, vector_cores: 40, clock_mhz: 1500, hbm_gib: 32, l2_mib: 168}
  Ascend910_9372: {arch: a2a3, cube_cores: 20, vector_cores: 40, clock_mhz: 1800, hbm_gib: 64, l2_mib: 192}
  Ascend910_9381: {arch: a2a3, cube_cores: 24, vector_cores: 48, clock_mhz: 1800, hbm_gib: 64, l2_mib: 192}
  Ascend910_9382: {arch: a2a3, cube_cores: 24, vector_cores: 48, clock_mhz: 1800, hbm_gib: 64, l2_mib: 192}
  Ascend910_9391: {arch: a2a3, cube_cores: 24, vector_cores: 48, clock_mhz: 1850, hbm_gib: 64, l2_mib: 192}
  Ascend910_9392: {arch: a2a3, cube_cores: 24, vector_cores: 48, clock_mhz: 1850, hbm_gib: 64, l2_mib: 192}

  Ascend950DT_950x: {arch: a5, cube_cores: 8, vector_cores: 16, clock_mhz: 1650, hbm_gib: 24, l2_mib: 32}
  Ascend950DT_950y: {arch: a5, cube_cores: 8, vector_cores: 16, clock_mhz: 1650, hbm_gib: 16, l2_mib: 32}
  Ascend950DT_9571: {arch: a5, cube_cores: 28, vector_cores: 56, clock_mhz: 1650, hbm_gib: 144, l2_mib: 128}
  Ascend950DT_9572: {arch: a5, cube_cores: 28, vector_cores: 56, clock_mhz: 1650, hbm_gib: 96, l2_mib: 128}
  Ascend950DT_9573: {arch: a5, cube_cores: 28, vector_cores: 56, clock_mhz: 1650, hbm_gib: 126, l2_mib: 112}
  Ascend950DT_9574: {arch: a5, cube_cores: 28, vector_cores: 56, clock_mhz: 1650, hbm_gib: 84, l2_mib: 112}
  Ascend950DT_9575: {arch: a5, cube_cores: 28, vector_cores: 56, clock_mhz: 1650, hbm_gib: 96, l2_mib: 128}
  Ascend950DT_9576: {arch: a5, cube_cores: 28, vector_cores: 56, clock_mhz: 1650, hbm_gib: 64, l2_mib: 128}
  Ascend950DT_9577: {arch: a5, cube_cores: 28, vector_cores: 56, clock_mhz: 1650, hbm_gib: 84, l2_mib: 112}
  Ascend950DT_9578: {arch: a5, cube_cores: 28, vector_cores: 56, clock_mhz: 1650, hbm_gib: 56, l2_mib: 112}
  Ascend950DT_9581: {arch: a5, cube_cores: 32, vector_cores: 64, clock_mhz: 1650, hbm_gib: 144, l2_mib: 128}
  Ascend950DT_9581x: {arch: a5, cube_cores: 32, vector_cores: 64, clock_mhz: 1650, hbm_gib: 144, l2_mib: 128}
  Ascend950DT_9582: {arch: a5, cube_cores: 32, vector_cores: 64, clock_mhz: 1650, hbm_gib: 96, l2_mib: 128}
  Ascend950DT_9582x: {arch: a5, cube_cores: 32, vector_cores: 64, clock_mhz: 1650, hbm_gib: 96, l2_mib: 128}
  Ascend950DT_9583: {arch: a5, cube_cores: 32, vector_cores: 64, clock_mhz: 1650, hbm_gib: 126, l2_mib: 112}
  Ascend950DT_9584: {arch: a5, cube_cores: 32, vector_cores: 64, clock_mhz: 1650, hbm_gib: 84, l2_mib: 112}
  Ascend950DT_9585: {arch: a5, cube_cores: 32, vector_cores: 64, clock_mhz: 1650, hbm_gib: 96, l2_mib: 128}
  Ascend950DT_9586: {arch: a5, cube_cores: 32, vector_cores: 64, clock_mhz: 1650, hbm_gib: 64, l2_mib: 128}
  Ascend950DT_9587: {arch: a5, cube_cores: 32, vector_cores: 64, clock_mhz: 1650, hbm_gib: 84, l2_mib: 112}
  Ascend950DT_9588: {arch: a5, cube_cores: 32, vector_cores: 64, clock_mhz: 1650, hbm_gib: 56, l2_mib: 112}
  Ascend950DT_9591: {arch: a5, cube_cores: 36, vector_cores: 72, clock_mhz: 1800, hbm_gib: 144, l2_mib: 128}
  Ascend950DT_9592: {arch: a5, cube_cores: 36, vector_cores: 72, clock_mhz: 1800, hbm_gib: 96, l2_mib: 128}
  Ascend950DT_9595: {arch: a5, cube_cores: 36, vector_cores: 72, clock_mhz: 1800, hbm_gib: 96, l2_mib: 128}
  Ascend950DT_9596: {arch: a5, cube_cores: 36, vector_cores: 72, clock_mhz: 1800, hbm_gib: 64, l2_mib: 128}
  Ascend950DT_95A1: {arch: a5, cube_cores: 36, vector_cores: 72, clock_mhz: 1800, hbm_gib: 144, l2_mib: 128}
  Ascend950DT_95A2: {arch: a5, cube_cores: 36, vector_cores: 72, clock_mhz: 1800, hbm_gib: 96, l2_mib: 128}
  Ascend950PR_950z: {arch: a5, cube_cores: 4, vector_cores: 8, clock_mhz: 1650, hbm_gib: 24, l2_mib: 16}
  Ascend950PR_9579: {arch: a5, cube_cores: 28, vector_cores: 56, clock_mhz: 1650, hbm_gib: 128, l2_mib: 128}
  Ascend950PR_957b: {arch: a5, cube_cores: 28, vector_cores: 56, clock_mhz: 1650, hbm_gib: 112, l2_mib: 112}
  Ascend950PR_957bx: {arch: a5, cube_cores: 28, vector_cores: 56, clock_mhz: 1650, hbm_gib: 112, l2_mib: 112}
  Ascend950PR_957c: {arch: a5, cube_cores: 28, vector_cores: 56, clock_mhz: 1650, hbm_gib: 84, l2_mib: 112}
  Ascend950PR_957d: {arch: a5, cube_cores: 28, vector_cores: 56, clock_mhz: 1650, hbm_gib: 96, l2_mib: 96}
  Ascend950PR_9589: {arch: a5, cube_cores: 32, vector_cores: 64, clock_mhz: 1650, hbm_gib: 128, l2_mib: 128}
  Ascend950PR_958b: {arch: a5, cube_cores: 32, vector_cores: 64, clock_mhz: 1650, hbm_gib: 112, l2_mib: 112}
  Ascend950PR_9599: {arch: a5, cube_cores: 36, vector_cores: 72, clock_mhz: 1800, hbm_gib: 128, l2_mib: 128}

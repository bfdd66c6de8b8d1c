# Constants of the L0 GEMM tile model (docs/l0-model.md). The L0 sizes come from chips.yaml.
# Source: the figures published with the tile chooser of hw-native-sys/pypto. None was measured by this project.
schema_version: 1
architectures:
  a2a3:  # 910B and 910C. Load and drain were fitted on a device, for m in 16..256 and n in 16..512.
    load_a_bytes_per_cycle: 129.7
    load_b_bytes_per_cycle: 85.4
    drain_bytes_per_cycle: 118
    drain_fixed_cycles: 164
    drain_row_cycles: 4.45
    drain_pass_cycles: 2.6
    mad_issue_cycles: 21
    mad_fp32_passes: 2
  a5:  # Ascend950. Fitted on a simulator only; the authors report walls about 34% too high.
    load_a_bytes_per_cycle: 206.3
    load_b_bytes_per_cycle: 223.8
    drain_bytes_per_cycle: 30
    drain_fixed_cycles: 343.4
    drain_row_cycles: 4.59
    drain_pass_cycles: 0.26
    mad_issue_cycles: 25
    mad_fp32_passes: 8

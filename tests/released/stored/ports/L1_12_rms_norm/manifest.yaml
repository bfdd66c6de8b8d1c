schema_version: 1
task_id: L1_12_rms_norm
submitter: examples
triton_ascend_version: 3.2.0
# Checked on the CPU and by the Ascend compiler, never on a card.
cann_version: unknown
mode: model

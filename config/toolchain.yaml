# The Ascend front end and compiler, installed into a folder of their own because triton-ascend owns the
# `triton` package too. triton-ascend needs pybind11 and setuptools without declaring them.
schema_version: 1
python: "3.11"
# By Linux machine type; `any` goes with each.
wheels:
  any:
    - project: pybind11
      version: "2.13.6"
      filename: pybind11-2.13.6-py3-none-any.whl
      sha256: 237c41e29157b962835d356b370ededd57594a26d5894a795960f0047cb5caf5
    - project: setuptools
      version: "80.9.0"
      filename: setuptools-80.9.0-py3-none-any.whl
      sha256: 062d34222ad13e0cc312a4c02d73f059e86a4acbfbdea8f8f76b28c99f306922
  x86_64:
    - project: triton-ascend
      version: "3.2.0"
      filename: triton_ascend-3.2.0-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl
      sha256: 17c8d7161eed1e96a286281963fe04d3113ee85affaa5d82c7dd0c35803962f0
    - project: ascendnpu-ir
      version: "1.2.0"
      filename: ascendnpu_ir-1.2.0-cp311-cp311-manylinux_2_28_x86_64.whl
      sha256: d4e5bfab877ee4ba7b312885f4f5bf646072fd47c88d5aa96f6a11f67d3e8522
  aarch64:
    - project: triton-ascend
      version: "3.2.0"
      filename: triton_ascend-3.2.0-cp311-cp311-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl
      sha256: 69a9aecd6fa8b0beb798d16989bb24bc8a1ad61ded71526d6099d4179c428043
    - project: ascendnpu-ir
      version: "1.2.0"
      filename: ascendnpu_ir-1.2.0-cp311-cp311-manylinux_2_28_aarch64.whl
      sha256: 76aaaedd3c4a08148a690f1bdddf2e2668f484989ab261fdb7e19cdba5d0f957
# The releases that go together on a machine with a card. Grading on a CPU needs neither CANN nor torch_npu.
# `torch_npu` is the release that triton-ascend names, and `torch_npu_series` are those that suit its CANN.
matrix:
  - {triton_ascend: "3.2.0", cann: "8.5.0", torch_npu: "2.7.1", torch_npu_series: ["2.6", "2.7", "2.8", "2.9"]}
  - {triton_ascend: "3.2.1", cann: "9.0.0", torch_npu: "2.7.1", torch_npu_series: ["2.7", "2.8", "2.9", "2.10"]}
  # 2.9 and 2.10 are known only from users' scripts.
  - {triton_ascend: "3.2.2", cann: "9.1.0", torch_npu: "2.7.1", torch_npu_series: ["2.7", "2.9", "2.10"]}
  # From other projects' install scripts, which also use CANN 9.2 and name no torch_npu.
  - {triton_ascend: "3.6.0", cann: "9.1.0", torch_npu_series: []}

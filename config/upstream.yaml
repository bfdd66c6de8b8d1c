# The archives that kernels are cut from, by the `package` of a task's upstream pin. They are read, never installed.
schema_version: 1
archives:
  vllm:
    project: vllm
    version: "0.14.0"
    filename: vllm-0.14.0.tar.gz
    sha256: ed86c6a9d22fbfd059648794493cad88444c71688f3ff6efcb26c5ca353f0e5d
  sglang:
    project: sglang
    version: "0.5.12"
    # Only its Python files are read, so this one wheel serves every platform.
    filename: sglang-0.5.12-cp311-cp311-manylinux_2_34_x86_64.whl
    sha256: 4ed786a38655851fd055ef57380c34d29b87753b53f63457309f51e5bf48c2e6

# The archives that kernels are cut from, found by the `package` and `version` of a task's upstream pin.
# They are read, never installed. A package's further releases are named `package==version`.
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
  vllm==0.36.0:
    project: vllm
    version: "0.36.0"
    filename: vllm-0.36.0.tar.gz
    sha256: bed160ade6d9683b1001be352e5c8f23a32173185044aca96a8d0f23223f369a
  sglang==1.0.1:
    project: sglang
    version: "1.0.1"
    filename: sglang-1.0.1-cp313-cp313-manylinux_2_34_x86_64.whl
    sha256: a9c348b76728a07aff92a94a22f3b1095142f3e9242dcf754461efad3b591a49

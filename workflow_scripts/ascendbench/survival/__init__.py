"""How the unmodified upstream kernels fare on the Ascend toolchain."""
